import type { ReplicatedTable } from '../../../catalog/model/replication';
import type { NameInSchema } from '../../../db/common/metadata';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';
import { qualifiedName, quoteName } from '../../../sql/quote';
import type { Column } from '../../target/columns';

export const DELETED = '_deleted';

/** A column of staging. Its `type` is a domain's base type, since a domain may forbid the NULLs of a deleted key. */
export interface RecordColumn extends Column {
  /** Its number in staging, which a rename keeps. Null once it was dropped there. */
  number: number | null;
  /** The type as staging declares it. */
  declared: string;
  collation: string | null;
  /** Its operators are PostgreSQL's own, so they are found under any `search_path`. */
  builtIn: boolean;
}

type Settings = Pick<
  ReplicatedTable,
  | 'name'
  | 'staging'
  | 'key'
  | 'timestampField'
  | 'sequenceField'
  | 'changeField'
  | 'flags'
  | 'deleteType'
  | 'showSoftDeletes'
  | 'unchangedValue'
  | 'warehouse'
  | 'objects'
>;

/** Everything that the deployed objects are made from. */
export interface Definition extends Settings, StagingTable {
  /** `flags` and those of earlier settings, which merged rows may still carry. */
  mergedFlags: Settings['flags'];
  /** The roles that merge, beside the owner. */
  runners: string[];
  /** A digest of the routines and views made from the rest, which another version of Tidemark may write differently. */
  code?: string;
}

export interface StagingTable {
  partitioned: boolean;
  columns: RecordColumn[];
}

export function nameOf({ schema, name }: NameInSchema): string {
  return qualifiedName(schema, name);
}

export function labelOf({ schema, name }: NameInSchema): string {
  return `${schema}.${name}`;
}

/** Rows of an inheriting table fire none of its parent's triggers, so they are no records. */
export function stagingRows({ staging, partitioned }: Definition): string {
  return `${partitioned ? '' : 'only '}${nameOf(staging)}`;
}

export function liveColumns({ columns }: StagingTable): RecordColumn[] {
  return columns.filter(({ number }) => number !== null);
}

export function columnNamed(definition: Definition, name: string): RecordColumn {
  const column = liveColumns(definition).find((candidate) => candidate.name === name);
  if (column) return column;
  throw new Failure(`${labelOf(definition.staging)} has no column "${name}". Correct the replication's settings.`);
}

export function keyOf(definition: Definition): RecordColumn[] {
  return definition.key.map((name) => columnNamed(definition, name));
}

/** The timestamp, and the sequence if there is one. */
export function versionOf(definition: Definition): RecordColumn[] {
  const names = [definition.timestampField, definition.sequenceField];
  return names.flatMap((name) => (name === undefined ? [] : columnNamed(definition, name)));
}

export function tombstoneColumns(definition: Definition): RecordColumn[] {
  return [...new Set([...keyOf(definition), ...versionOf(definition)])];
}

/** What a record is known by: its key, its version and its flag. */
export function identityColumns(definition: Definition): RecordColumn[] {
  return [...tombstoneColumns(definition), columnNamed(definition, definition.changeField)];
}

export function typeOf({ type, collation }: RecordColumn): string {
  return collation === null ? type : `${type} collate ${collation}`;
}

export function declarations(columns: RecordColumn[]): string {
  return columns.map((column) => `${quoteName(column.name)} ${typeOf(column)}`).join(', ');
}

export async function inspectStaging(session: Session, staging: NameInSchema): Promise<StagingTable> {
  const { rows } = await session.query<{ found: string }>(
    `select json_build_object('partitioned', c.relkind = 'p', 'columns', array(
       select json_build_object(
         'name', attname, 'number', attnum, 'declared', format_type(atttypid, atttypmod),
         'type', format_type(base.id, base.modifier), 'collation', nullif(attcollation, 0)::regcollation::text,
         'builtIn', t.typnamespace = 'pg_catalog'::regnamespace or t.typtype = 'e')
       from pg_attribute, lateral (
         with recursive chain (id, modifier) as (
           select atttypid, atttypmod
           union all select typbasetype, typtypmod from pg_type join chain on oid = id where typtype = 'd')
         select * from chain) base
       join pg_type t on t.oid = base.id and t.typtype <> 'd'
       where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)) as found
     from pg_class c join pg_namespace n on n.oid = c.relnamespace
     where n.nspname = $1 and c.relname = $2 and c.relkind in ('r', 'p')`,
    [staging.schema, staging.name],
  );
  if (rows[0]) return JSON.parse(rows[0].found) as StagingTable;
  throw new Failure(`The target has no staging table ${labelOf(staging)}. Create or load it, or correct its name.`);
}
