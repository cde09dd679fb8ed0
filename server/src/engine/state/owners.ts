/** Which object of which catalog each table was loaded for. The catalog's files forget that once an object leaves them. */
import type { Session } from '../../db/common/session';
import type { TableName } from '../target/inspect-table';

/** Tells the catalogs that share a target apart, as far as that can be done without a name. */
export interface CatalogMark {
  /** A digest of the machine and the folder. */
  place: string;
  sources: string[];
}

export interface Owner extends TableName {
  object: string;
  /** The source's metadata file had the object at its last load. */
  inMetadata: boolean;
}

export interface StoredOwner extends Owner {
  catalog: CatalogMark | null;
  hasData: boolean;
  /** A load made its table, which is no longer there. */
  isDropped: boolean;
  hasRejects: boolean;
  /** Its profile's. */
  rows: number | null;
}

/** Writes only what differs, so that loads side by side don't wait for each other. */
export async function recordOwners(session: Session, owners: Owner[], catalog: CatalogMark): Promise<void> {
  await session.query(
    `insert into _tidemark.owners
     select schema, "table", object, "inMetadata", $2::jsonb
     from jsonb_to_recordset($1) as given (schema text, "table" text, object text, "inMetadata" boolean)
     except select * from _tidemark.owners order by 1, 2, 3
     on conflict (target_schema, target_table, object) do update
     set in_metadata = excluded.in_metadata, catalog = excluded.catalog`,
    [JSON.stringify(owners), JSON.stringify(catalog)],
  );
}

export async function readOwners(session: Session): Promise<StoredOwner[]> {
  const { rows } = await session.query<{ owners: string }>(
    `select coalesce(json_agg(json_build_object('schema', target_schema, 'table', target_table, 'object', object,
       'inMetadata', in_metadata, 'catalog', catalog, 'rows', p.profile -> 'rows',
       'hasData', t.target_table is not null or p.target_table is not null,
       'isDropped', t.last_load is not null and not exists (
         select from pg_class c join pg_namespace n on n.oid = relnamespace
         where nspname = o.target_schema::name and relname = o.target_table::name),
       'hasRejects', exists (select from _tidemark.rejects r where r.object = o.object))), '[]') as owners
     from _tidemark.owners o left join _tidemark.tables t using (target_schema, target_table)
     left join _tidemark.profiles p using (target_schema, target_table)`,
  );
  return JSON.parse(rows[0]?.owners ?? '[]') as StoredOwner[];
}

export async function removeOwner(session: Session, { schema, table, object }: Owner): Promise<void> {
  await session.query('delete from _tidemark.owners where (target_schema, target_table, object) = ($1, $2, $3)', [
    schema,
    table,
    object,
  ]);
}
