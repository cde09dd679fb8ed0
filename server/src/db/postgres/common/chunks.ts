/** An extension may keep a table's rows in inheriting tables of its own schema, as TimescaleDB does. They are one table. */
import { quoteText } from '../../../sql/quote';
import type { ObjectName } from '../../common/metadata';
import type { ReadRequest } from '../../common/source';
import { resultOf, type Connection } from './connection';
import { tableOf } from './read-statement';

/** Two items of a WITH clause. A restored dump keeps TimescaleDB's schemas even where it lacks the extension. */
export const CHUNKS = `extension_schemas as (
    select oid from pg_namespace where nspname ~ '^(_timescaledb_|timescaledb_(information|experimental)$)'
    union
    select objid from pg_depend where classid = 'pg_namespace'::regclass and deptype = 'e'
  ),
  chunks as (
    select inhrelid as oid, inhparent as parent from pg_inherits join pg_class c on c.oid = inhrelid
    where c.relnamespace in (select oid from extension_schemas) and not c.relispartition
  )`;

interface Heir {
  schema: string;
  name: string;
  is_chunk: string;
  /** The nearest table at or above it that is no chunk. */
  owner_schema: string;
  owner_name: string;
}

/** The chunks whose rows a read must take too. `all` says that the object has no other heirs, so none need be named. */
export async function chunksToRead(
  connection: Connection,
  { object, descendants }: ReadRequest,
): Promise<ObjectName[] | 'all'> {
  const root = `to_regclass(${quoteText(tableOf(object))})::oid`;
  const { rows } = resultOf<Heir>(
    await connection.run(`with recursive ${CHUNKS},
      heirs (oid, owner) as (
        select ${root}, ${root}
        union
        select inhrelid, case when inhrelid in (select oid from chunks) then h.owner else inhrelid end
        from heirs h join pg_inherits on inhparent = h.oid
      )
      select n.nspname as schema, c.relname as name, h.oid <> h.owner as is_chunk,
        m.nspname as owner_schema, o.relname as owner_name
      from heirs h
      join pg_class c on c.oid = h.oid join pg_namespace n on n.oid = c.relnamespace
      join pg_class o on o.oid = h.owner join pg_namespace m on m.oid = o.relnamespace
      where h.oid <> ${root}`),
  );
  const chunks = rows.filter((heir) => heir.is_chunk === 't');
  if (chunks.length > 0 && chunks.length === rows.length) return 'all';
  const read = new Set([object, ...descendants].map(tableOf));
  return chunks.filter((chunk) => read.has(tableOf({ schema: chunk.owner_schema, name: chunk.owner_name })));
}
