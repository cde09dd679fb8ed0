import type { NameInSchema } from '../../catalog/metadata';
import { cutName, MAX_NAME_BYTES } from '../../catalog/names';
import type { ReplicatedTable } from '../../catalog/replication';
import type { Session } from '../../db/session';
import { columnList } from '../load/columns';
import type { Script } from '../load/script';
import { inspectTable } from '../load/target-table';
import { lockForTransaction, lockKey } from '../state/locks';
import { labelOf, nameOf } from './definition';
import { findObjects } from './objects';
import type { Deployment } from './state';

/** Copies the merge table, within the caller's transaction and under the table's lock. */
export async function backUp(script: Script, { id, name }: Deployment, now: Date): Promise<NameInSchema | undefined> {
  const { session } = script;
  const { table } = await findObjects(session, id);
  await session.query('update _tidemark.backups set latest = false where name = $1', [name]);
  if (!table) return undefined;
  const backup = await freeName(session, table, now);
  await script.run(`create table ${nameOf(backup)} as select * from ${nameOf(table)}`);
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
  const [backup] = await selectBackups(session, name, 'latest');
  const columns = backup && (await columnsOf(session, backup));
  if (!columns) return undefined;
  await script.run(
    `insert into ${nameOf(definition.objects.table)} (${columns}) select ${columns} from ${nameOf(backup)}`,
  );
  return backup;
}

/** As `schema.table`, newest first. */
export async function listBackups(session: Session, name: string): Promise<string[]> {
  const present = `to_regclass(format('%I.%I', backup_schema, backup_table)) is not null`;
  return (await selectBackups(session, name, present)).map(labelOf);
}

/** Answers with those that it dropped. */
export async function removeOldBackups(session: Session, table: ReplicatedTable, now: Date): Promise<string[]> {
  const { rows } = await session.query<NameInSchema>(
    `delete from _tidemark.backups where name = $1 and extract(epoch from $2::timestamptz - made_at) >= $3
     returning backup_schema as schema, backup_table as name`,
    [table.name, now.toISOString(), String(table.backupRetention)],
  );
  for (const backup of rows) await session.query(`drop table if exists ${nameOf(backup)}`);
  return rows.map(labelOf);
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
