import type { Database } from 'node-sqlite3-wasm';
import { defaultOf, type FieldDefault, type ObjectStructure } from '../common/structure';
import { indexedFields, unlessUnusable } from './describe';
import { foreignKeysOf } from './foreign-keys';
import { select } from './select';

interface Column {
  name: string;
  type: string;
  dflt_value: string | null;
  pk: number;
  /** Above 1 for a generated column. */
  hidden: number;
}

/** SQLite keeps a table's checks only in the text that made it. */
const OTHERS = `select iif(type = 'table', 'its checks', 'the ' || type || ' ' || name) as what from sqlite_schema s
  where tbl_name = ? collate nocase and case type
    when 'table' then lower(sql) glob '*[ ,(]check[ (]*'
    when 'index' then exists (select 1 from pragma_index_list(tbl_name) l where l.name = s.name and partial)
      or exists (select 1 from pragma_index_info(s.name) where cid = -2)
    else type = 'trigger' end order by what`;

export function describeStructures(database: Database): ObjectStructure[] {
  const listed = select<{ name: string; wr: number }>(
    database,
    `select name, wr from pragma_table_list where schema = 'main' and type = 'table'`,
  );
  const tables = listed.map(({ name }) => name);
  return listed.flatMap(
    ({ name, wr }) =>
      unlessUnusable(() => ({
        name,
        indexes: indexedFields(database, name, 'not "unique"'),
        foreignKeys: foreignKeysOf(database, name, tables),
        defaults: defaultsOf(columnsOf(database, name), !wr),
        others: select<{ what: string }>(database, OTHERS, name).map(({ what }) => what),
      })) ?? [],
  );
}

function columnsOf(database: Database, table: string): Column[] {
  return select<Column>(database, 'select * from pragma_table_xinfo(?) order by pk', table);
}

function defaultsOf(columns: Column[], hasRowid: boolean): ObjectStructure['defaults'] {
  const keyIsRowid = hasRowid && columns.filter(({ pk }) => pk > 0).length === 1;
  const valueOf = ({ type, pk, hidden, dflt_value: value }: Column): FieldDefault | undefined => {
    if (keyIsRowid && pk > 0 && type.toLowerCase() === 'integer') return { kind: 'id' };
    if (hidden > 1) return { kind: 'computed' };
    return value === null || value.toLowerCase() === 'null' ? undefined : defaultOf(value);
  };
  return columns.flatMap((column) => {
    const value = valueOf(column);
    return value ? [{ field: column.name, value }] : [];
  });
}
