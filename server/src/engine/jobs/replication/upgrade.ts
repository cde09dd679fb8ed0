import { alterTable, identifyByWholeRow, lacksReplicaIdentity } from '../../target/alter-table';
import type { Script } from '../../target/script';
import { nameOf } from './definition';
import { findObjects } from './objects';
import { ARRIVAL, XID } from './records';
import { privateNames, type Deployment } from './state';
import { BULK_DECLARATION, createCounter, createPartials, indexQueue } from './storage';

/** Each step is due where the deployment lacks the relation that it makes. */
async function dueSteps(script: Script, { id, active }: Deployment): Promise<(typeof numberRecords)[]> {
  const { arrivals, bulks } = privateNames(id);
  const lacks = async (name: string): Promise<boolean> =>
    (await script.ask('select where to_regclass($1) is null', [name])) !== undefined;
  return [...((await lacks(arrivals)) ? [numberRecords] : []), ...(active && (await lacks(bulks)) ? [allowBulks] : [])];
}

/** Whether the deployment's tables have an earlier form. */
export async function needsUpgrade(script: Script, deployment: Deployment): Promise<boolean> {
  return (await dueSteps(script, deployment)).length > 0;
}

/** Gives such tables what new ones have, and keeps their rows. */
export async function upgradeStorage(script: Script, deployment: Deployment): Promise<void> {
  for (const step of await dueSteps(script, deployment)) await step(script, deployment);
}

async function allowBulks(script: Script, { id }: Deployment): Promise<void> {
  const { queue } = privateNames(id);
  await alterTable(script, queue, `add ${BULK_DECLARATION}`);
  const whole = await script.ask(
    `select indexrelid::regclass as name from pg_index join pg_attribute on attrelid = indrelid and attnum = indkey[0]
     where indrelid = $1::regclass and attname = '${XID}'`,
    [queue],
  );
  if (whole) await script.run(`drop index ${whole.name}`);
  await indexQueue(script, id);
}

async function numberRecords(script: Script, { id, active, definition }: Deployment): Promise<void> {
  const { queue, tombstones, arrivals, ties } = privateNames(id);
  await script.run(`create sequence ${arrivals}`);
  await createPartials(script, id, definition);
  await identifyByWholeRow(script, tombstones);
  await alterTable(script, tombstones, `add ${ARRIVAL} bigint not null default 0`);
  if (!active) return;
  await createCounter(script, ties);
  await identifyByWholeRow(script, queue);
  await alterTable(script, queue, `add ${ARRIVAL} bigint`);
  const numbered = await script.run(
    `update ${queue} t set ${ARRIVAL} = s.number
     from (select ctid, row_number() over (order by ${XID}, ctid) as number from ${queue}) s where t.ctid = s.ctid`,
  );
  await script.run(`alter sequence ${arrivals} restart ${numbered + 1}`);
  await alterTable(script, queue, `alter ${ARRIVAL} set default nextval('${arrivals}')`);
  const { table } = await findObjects(script.session, id);
  if (table && (await lacksReplicaIdentity(script, nameOf(table)))) await identifyByWholeRow(script, nameOf(table));
}
