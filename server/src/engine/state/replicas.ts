/** Where a replication keeps what it took from a staging table, which a load of that table has to know too. */
import type { Session } from '../../db/common/session';
import type { TableName } from '../target/inspect-table';
import { lockForTransaction, lockKey } from '../target/locks';
import type { Script } from '../target/script';

/** Held by whatever merges, changes or cleans up after the table. Writers to staging never take it. */
export function replicaLock(name: string): string {
  return lockKey('replica', name);
}

const PRIVATE_OBJECTS = [
  'queue',
  'bulks',
  'tombstones',
  'partials',
  'capture',
  'arrivals',
  'inserts',
  'deletes',
  'ties',
] as const;

/** The bookkeeping of one deployment, named by its number so that no setting moves it. */
export function privateNames(id: number): Record<(typeof PRIVATE_OBJECTS)[number], string> {
  const names = PRIVATE_OBJECTS.map((kind) => [kind, `_tidemark.${kind}_${id}`]);
  return Object.fromEntries(names) as ReturnType<typeof privateNames>;
}

export interface Replica {
  id: number;
  name: string;
  /** Also those that staging no longer has. */
  columns: string[];
}

/** Those that merge from the table, or from the merge table of one that does. Deactivated ones count. */
export async function replicasOf(session: Session, { schema, table }: TableName): Promise<Replica[]> {
  const { rows } = await session.query<{ found: string }>(
    `with recursive fed as (
       select id, name, definition from _tidemark.replicas
       where definition #>> '{staging,schema}' = $1 and definition #>> '{staging,name}' = $2
       union select r.id, r.name, r.definition from _tidemark.replicas r
       join fed on r.definition -> 'staging' = fed.definition #> '{objects,table}')
     select json_build_object('id', id, 'name', name,
       'columns', jsonb_path_query_array(definition, '$.columns[*].name')) as found from fed order by id`,
    [schema, table],
  );
  return rows.map(({ found }) => JSON.parse(found) as Replica);
}

/** Keeps merges out until the transaction ends, and answers with the tables that hold its rows and records. */
export async function lockReplicaTables(session: Session, { id, name }: Replica): Promise<string[]> {
  await lockForTransaction(session, replicaLock(name));
  const { queue, tombstones, partials } = privateNames(id);
  const { rows } = await session.query<{ name: string }>(
    `select format('%I.%I', nspname, relname) as name from pg_class c join pg_namespace n on n.oid = relnamespace
     where relkind in ('r', 'p') and c.oid in (
       select unnest(relations) from _tidemark.replicas where name = $1
       union select to_regclass(format('%I.%I', backup_schema, backup_table)) from _tidemark.backups where name = $1
       union values (to_regclass($2)), (to_regclass($3)), (to_regclass($4)))
     order by c.oid`,
    [name, queue, tombstones, partials],
  );
  return rows.map((row) => row.name);
}

/** Leaves it as if nothing had been merged, for a staging table that is about to get all its records again. */
export async function emptyReplica(script: Script, { name }: Replica, tables: string[]): Promise<void> {
  if (tables.length > 0) await script.run(`truncate ${tables.join(', ')}`);
  for (const statement of [
    'update _tidemark.replicas set cleaned = false, highest = null where name = $1',
    'update _tidemark.merges set highest = null, first_reject = null where name = $1',
    'update _tidemark.merge_marks set highest = null where name = $1',
    'delete from _tidemark.rejects where object = $1',
  ]) {
    await script.session.query(statement, [name]);
  }
}
