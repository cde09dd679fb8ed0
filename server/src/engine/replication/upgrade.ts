import type { Script } from '../load/script';
import { nameOf } from './definition';
import { findObjects } from './objects';
import { ARRIVAL, XID } from './records';
import { privateNames, type Deployment } from './state';
import { createCounter, createPartials, identifyByRow } from './storage';

/** Whether the deployment's tables were made before records were numbered. */
export async function needsUpgrade(script: Script, { id }: Deployment): Promise<boolean> {
  return (await script.ask('select where to_regclass($1) is null', [privateNames(id).arrivals])) !== undefined;
}

/** Gives such tables what new ones have, and keeps their rows. */
export async function upgradeStorage(script: Script, { id, active, definition }: Deployment): Promise<void> {
  const { queue, tombstones, arrivals, ties } = privateNames(id);
  await script.run(`create sequence ${arrivals}`);
  await createPartials(script, id, definition);
  await identifyByRow(script, tombstones);
  await script.run(`alter table ${tombstones} add ${ARRIVAL} bigint not null default 0`);
  if (!active) return;
  await createCounter(script, ties);
  await identifyByRow(script, queue);
  await script.run(`alter table ${queue} add ${ARRIVAL} bigint`);
  const numbered = await script.run(
    `update ${queue} t set ${ARRIVAL} = s.number
     from (select ctid, row_number() over (order by ${XID}, ctid) as number from ${queue}) s where t.ctid = s.ctid`,
  );
  await script.run(`alter sequence ${arrivals} restart ${numbered + 1}`);
  await script.run(`alter table ${queue} alter ${ARRIVAL} set default nextval('${arrivals}')`);
  const { table } = await findObjects(script.session, id);
  const lacksIdentity = `select from pg_class c where oid = $1::regclass and relreplident = 'd'
    and not exists (select from pg_index where indrelid = c.oid and indisprimary)`;
  if (table && (await script.ask(lacksIdentity, [nameOf(table)]))) await identifyByRow(script, nameOf(table));
}
