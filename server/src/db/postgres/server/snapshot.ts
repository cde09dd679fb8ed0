/** TRUNCATE and a rewriting ALTER TABLE leave a table empty to every older snapshot, so the lock has to come first. */
import { quoteText } from '../../../sql/quote';
import { DatabaseFailure } from '../../common/database-failure';
import type { ObjectMetadata, ObjectName } from '../../common/metadata';
import { relationsOf } from '../../common/queries';
import type { ReadRequest } from '../../common/source';
import { involvedRelations } from '../common/base-tables';
import type { Connection } from '../common/connection';
import { changed } from '../common/prepare-read';
import { tableOf } from '../common/read-statement';

export const BEGIN_SNAPSHOT = 'begin isolation level repeatable read, read only';

/** LOCK needs a privilege on the whole table, and takes neither a materialized view nor a foreign table. */
const CANNOT_LOCK = ['42501', '42809'];
const ATTEMPTS = 3;

export async function beginSnapshot(connection: Connection, request: ReadRequest): Promise<void> {
  if (request.object.kind === 'query') return beginSharedSnapshot(connection, [request.object]);
  const table = tableOf(request.object);
  try {
    await connection.runAll(`${BEGIN_SNAPSHOT}; lock table ${table} in access share mode`);
    return;
  } catch (error) {
    if (!(error instanceof DatabaseFailure && CANNOT_LOCK.includes(error.code ?? ''))) throw error;
  }
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    await connection.runAll('rollback');
    const rewritten = await connection.runAll(`${BEGIN_SNAPSHOT}; select from ${table} limit 0; ${rewrites(table)}`);
    if (rewritten.count === 0) return;
  }
  throw changed(connection, request, 'it was emptied or rewritten as the read began');
}

/** One snapshot for several objects, all locked before it is taken. */
export async function beginSharedSnapshot(connection: Connection, objects: ObjectMetadata[]): Promise<void> {
  await connection.runAll(BEGIN_SNAPSHOT);
  const unlocked: ObjectName[] = [];
  for (const object of objects.flatMap(relationsOf)) {
    try {
      await connection.runAll(`savepoint locking; lock table ${tableOf(object)} in access share mode; release locking`);
    } catch (error) {
      if (!(error instanceof DatabaseFailure && CANNOT_LOCK.includes(error.code ?? ''))) throw error;
      await connection.runAll('rollback to locking; release locking');
      unlocked.push(object);
    }
  }
  await connection.runAll('select');
  const listed = new Set<ObjectName>(objects);
  for (const object of unlocked) {
    // A query may read through a view what the login can't, and locking that view has locked it.
    if (!listed.has(object) && !(await mayRead(connection, object))) continue;
    const rewritten = await connection.runAll(`select from ${tableOf(object)} limit 0; ${rewrites(tableOf(object))}`);
    if (rewritten.count > 0) throw changed(connection, { object }, 'it was emptied or rewritten as the read began');
  }
}

async function mayRead(connection: Connection, { schema = '', name }: ObjectName): Promise<boolean> {
  const { count } = await connection.run(
    `select from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
     where n.nspname = $1 and c.relname = $2 and pg_catalog.has_schema_privilege(n.oid, 'usage')
       and pg_catalog.has_any_column_privilege(c.oid, 'select')`,
    [schema, name],
  );
  return count > 0;
}

/** The tables under this one whose file is no longer the one that the snapshot knows, following views. */
function rewrites(table: string): string {
  return `${involvedRelations(`${quoteText(table)}::pg_catalog.regclass::pg_catalog.oid`)}
    select from involved i left join pg_catalog.pg_class c on c.oid = i.oid
    where c.oid is null or c.relfilenode <> 0 and c.relfilenode <> pg_catalog.pg_relation_filenode(c.oid)`;
}
