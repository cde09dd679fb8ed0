import type { Session } from '../../db/common/session';
import type { Column } from './columns';
import type { Script } from './script';
import { PER_OBJECT } from './sql';

/** A target table as it stands. */
export interface TargetTable {
  oid: string;
  /** Created by this load. */
  isNew?: boolean;
  /** False for a view, an index or anything else that only shares the name. */
  isTable: boolean;
  comment: string | null;
  columns: (Column & { comment: string | null })[];
  /** Set by `asLastLoaded`: the columns that were added for a load which has yet to succeed. */
  unfilled?: Column[];
  /** Those over all rows. */
  indexes: TargetIndex[];
  partialIndexes: TargetIndex[];
}

export interface TargetIndex {
  name: string;
  /** Null stands for an expression other than a column's text. */
  columns: (string | null)[];
  primary: boolean;
  unique: boolean;
}

/** Not `col_description`, which is planned anew for each statement that calls it. */
function commentOn(column: string): string {
  return `(select description from pg_description
    where objoid = c.oid and classoid = 'pg_class'::regclass and objsubid = ${column})`;
}

function indexesWhere(condition: string): string {
  return `array(
         select json_build_object(
           'name', (select relname from pg_class where oid = indexrelid),
           'primary', indisprimary, 'unique', indisunique,
           'columns', array(
             select (select attname from pg_attribute where attrelid = c.oid and (attnum = part
               or part = 0 and pg_get_indexdef(indexrelid, n::int, true) = format('(%I::text)', attname)))
             from unnest(indkey[0:indnkeyatts - 1]) with ordinality as parts (part, n)))
         from pg_index where indrelid = c.oid and indisvalid and ${condition})`;
}

export async function inspectTable(session: Session, name: TableName): Promise<TargetTable | undefined> {
  const { rows } = await session.query<{ found: string }>(
    `select json_build_object(
       'oid', c.oid::text, 'isTable', c.relkind in ('r', 'p'), 'comment', ${commentOn('0')},
       'columns', array(
         select json_build_object(
           'name', attname, 'type', format_type(atttypid, atttypmod), 'comment', ${commentOn('attnum')})
         from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
       'indexes', ${indexesWhere('indpred is null')}, 'partialIndexes', ${indexesWhere('indpred is not null')}) as found
     from pg_class c join pg_namespace n on n.oid = c.relnamespace
     where n.nspname = $1 and c.relname = $2`,
    [name.schema, name.table],
    PER_OBJECT,
  );
  return rows[0] && (JSON.parse(rows[0].found) as TargetTable);
}

/** The tables whose changes go to logical replication's subscribers. */
export const PUBLISHED = 'select relid from pg_publication, pg_get_publication_tables(pubname::text)';

export async function isPublished(script: Script, table: string): Promise<boolean> {
  return (await script.ask(`select where $1::regclass in (${PUBLISHED})`, [table])) !== undefined;
}

export interface TableName {
  schema: string;
  table: string;
}
