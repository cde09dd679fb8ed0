import { cutName, MAX_NAME_BYTES } from '../../../catalog/metadata/names';
import type { ReplicatedTable } from '../../../catalog/model/replication';
import type { NameInSchema } from '../../../db/common/metadata';
import type { Session } from '../../../db/common/session';
import { identifyByWholeRow } from '../../target/alter-table';
import { columnList } from '../../target/columns';
import { inspectTable } from '../../target/inspect-table';
import { lockForTransaction, lockKey } from '../../target/locks';
import { Script } from '../../target/script';
import { labelOf, liveColumns, nameOf } from './definition';
import { stagingHoldsHistory } from './follow-settings';
import { findObjects } from './objects';
import { readDeployment, type Deployment } from './state';
import { needsUpgrade, upgradeStorage } from './upgrade';

const IS_PRESENT = `to_regclass(format('%I.%I', backup_schema, backup_table)) is not null`;

/** Copies the merge table, within the caller's transaction and under the table's lock. */
export async function backUp(script: Script, { id, name }: Deployment, now: Date): Promise<NameInSchema | undefined> {
  const { session } = script;
  const { table } = await findObjects(session, id);
  await session.query('update _tidemark.backups set latest = false where name = $1', [name]);
  if (!table) return undefined;
  const backup = await freeName(session, table, now);
  await script.run(`create table ${nameOf(backup)} as select * from ${nameOf(table)}`);
  await identifyByWholeRow(script, nameOf(backup));
  await session.query(
    'insert into _tidemark.backups (name, backup_schema, backup_table, made_at) values ($1, $2, $3, $4)',
    [name, backup.schema, backup.name, now.toISOString()],
  );
  return backup;
}

/**
 * Fills the empty merge table from the backup that its deactivation made, if that is still there. An earlier one will
 * not do: the records merged since then may have left staging.
 */
export async function restoreFromBackup(
  script: Script,
  { name, definition }: Deployment,
): Promise<NameInSchema | undefined> {
  const { session } = script;
  const backup = await latestBackup(session, name);
  const columns = backup && (await columnsOf(session, backup));
  if (!columns) return undefined;
  await script.run(
    `insert into ${nameOf(definition.objects.table)} (${columns}) select ${columns} from ${nameOf(backup)}`,
  );
  return backup;
}

/** The one that the table's last deactivation made, if that is still there. */
export async function latestBackup(session: Session, name: string): Promise<NameInSchema | undefined> {
  return (await selectBackups(session, name, `latest and ${IS_PRESENT}`))[0];
}

/** As `schema.table`, newest first. */
export async function listBackups(session: Session, name: string): Promise<string[]> {
  return (await selectBackups(session, name, IS_PRESENT)).map(labelOf);
}

/** Answers with those that it dropped. */
export async function removeOldBackups(session: Session, table: ReplicatedTable, now: Date): Promise<string[]> {
  const isOld = `extract(epoch from '${now.toISOString()}'::timestamptz - made_at) >= ${table.backupRetention}`;
  const [last] = await selectBackups(session, table.name, `latest and ${isOld} and ${IS_PRESENT}`);
  const stays = last !== undefined && (await isOnlyCopy(session, table.name, last)) && table.keepsOnlyCopy;
  const { rows } = await session.query<NameInSchema>(
    `delete from _tidemark.backups where name = $1 and ${isOld} and not (latest and ${stays})
     returning backup_schema as schema, backup_table as name`,
    [table.name],
  );
  for (const backup of rows) await session.query(`drop table if exists ${nameOf(backup)}`);
  return rows.map(labelOf);
}

/** Whether staging could not make the deactivated table's rows again. That is noted, so that no reactivation tries. */
async function isOnlyCopy(session: Session, name: string, backup: NameInSchema): Promise<boolean> {
  const deployment = await readDeployment(session, name);
  if (!deployment || deployment.active) return false;
  const { definition } = deployment;
  const script = new Script(session);
  if (await needsUpgrade(script, deployment)) await upgradeStorage(script, deployment);
  const staging = await inspectTable(session, { schema: definition.staging.schema, table: definition.staging.name });
  const hasColumns = liveColumns(definition).every(({ name }) => staging?.columns.some((it) => it.name === name));
  if (!hasColumns) return true;
  if (await stagingHoldsHistory(script, deployment, definition, nameOf(backup))) return false;
  await session.query('update _tidemark.replicas set cleaned = true where name = $1 and not cleaned', [name]);
  return true;
}

async function selectBackups(session: Session, name: string, condition: string): Promise<NameInSchema[]> {
  const { rows } = await session.query<NameInSchema>(
    `select backup_schema as schema, backup_table as name from _tidemark.backups
     where name = $1 and ${condition} order by id desc`,
    [name],
  );
  return rows;
}

/** A long name is cut to leave room for the time, which moves on a second while the name is taken. */
async function freeName(session: Session, table: NameInSchema, now: Date): Promise<NameInSchema> {
  await lockForTransaction(session, lockKey('backup', table.schema));
  for (let time = now.getTime(); ; time += 1000) {
    const suffix = `_bak_${new Date(time).toISOString().slice(0, 19).replace(/\D/g, '')}`;
    const place = { schema: table.schema, name: cutName(table.name, MAX_NAME_BYTES - suffix.length) + suffix };
    if ((await columnsOf(session, place)) === undefined) return place;
  }
}

async function columnsOf(session: Session, { schema, name }: NameInSchema): Promise<string | undefined> {
  const table = await inspectTable(session, { schema, table: name });
  return table && columnList(table.columns);
}
