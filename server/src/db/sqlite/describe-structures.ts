import type { Database } from 'node-sqlite3-wasm';
import { groupBy } from '../../common/group-by';
import {
  defaultOf,
  referenceAction,
  type FieldDefault,
  type ForeignKey,
  type ObjectStructure,
} from '../common/structure';
import { indexedFields, select, unlessUnusable } from './describe';

interface Column {
  name: string;
  type: string;
  dflt_value: string | null;
  pk: number;
  /** Above 1 for a generated column. */
  hidden: number;
}

interface ReferencePart {
  id: number;
  table: string;
  from: string;
  /** NULL where the parent's primary key is meant. */
  to: string | null;
  on_update: string;
  on_delete: string;
}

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

/** A reference keeps the letter case that it was written in, which need not be the parent's own. */
function foreignKeysOf(database: Database, table: string, tables: string[]): ForeignKey[] {
  const all = select<ReferencePart>(database, 'select * from pragma_foreign_key_list(?) order by id, seq', table);
  return [...groupBy(all, ({ id }) => String(id)).values()].flatMap((parts) => {
    const [first] = parts;
    const parent = tables.find((name) => name.toLowerCase() === first?.table.toLowerCase());
    if (!first || parent === undefined) return [];
    const columns = columnsOf(database, parent);
    const parentFields = parts.flatMap(
      ({ to }, index) =>
        columns.find(({ name, pk }) => (to === null ? pk === index + 1 : name.toLowerCase() === to.toLowerCase()))
          ?.name ?? [],
    );
    if (parentFields.length < parts.length) return [];
    return {
      fields: parts.map(({ from }) => from),
      parent: { name: parent },
      parentFields,
      onUpdate: referenceAction(first.on_update),
      onDelete: referenceAction(first.on_delete),
    };
  });
}
