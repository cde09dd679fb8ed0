import { alterTable, identifyByWholeRow, lacksReplicaIdentity } from '../../target/alter-table';
import type { Script } from '../../target/script';
import { nameOf } from './definition';
import { findObjects } from './objects';
import { ARRIVAL, XID } from './records';
import { privateNames, type Deployment } from './state';
import { createCounter, createPartials } from './storage';

/** Whether the deployment's tables were made before records were numbered. */
export async function needsUpgrade(script: Script, { id }: Deployment): Promise<boolean> {
  return (await script.ask('select where to_regclass($1) is null', [privateNames(id).arrivals])) !== undefined;
}

/** Gives such tables what new ones have, and keeps their rows. */
export async function upgradeStorage(script: Script, { id, active, definition }: Deployment): Promise<void> {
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
