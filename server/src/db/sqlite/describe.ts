import { SQLite3Error, type Database } from 'node-sqlite3-wasm';
import type { FieldMetadata, ObjectMetadata } from '../../catalog/metadata';
import { quoteNameIn } from '../../sql/quote';
import { targetTypeOf, timeKind } from './stored-types';

interface Column {
  name: string;
  type: string;
  notnull: number;
  /** Its place in the primary key, from 1. */
  pk: number;
}

interface Contents {
  rows?: number;
  /** For each column, the kinds of value that it holds. */
  kinds: string[][];
}

export function describeObjects(database: Database): ObjectMetadata[] {
  database.function('tidemark_time_kind', (text) => timeKind(String(text)) ?? 'text', { deterministic: true });
  const listed = select<{ name: string; type: string }>(
    database,
    `select name, type from pragma_table_list
     where schema = 'main' and type <> 'shadow' and name not glob 'sqlite_*' order by name`,
  );
  return listed.flatMap(({ name, type }) => unlessUnusable(() => describeObject(database, name, type)) ?? []);
}

function describeObject(database: Database, name: string, type: string): ObjectMetadata {
  const columns = select<Column>(database, 'select * from pragma_table_xinfo(?) where hidden <> 1', name);
  const { rows, kinds } = unlessUnusable(() => contentsOf(database, name, columns)) ?? { kinds: [] };
  const key = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
  // Most primary keys may hold NULL, any number of times; one that does identifies no row.
  const keyHolds = key.length > 0 && key.every((column) => !kinds[columns.indexOf(column)]?.includes('null'));
  const fields = columns.map((column, index): FieldMetadata => {
    const stored = (kinds[index] ?? []).filter((kind) => kind !== 'null');
    return {
      name: column.name,
      type: column.type.toLowerCase() || 'any',
      targetType: targetTypeOf(column.type, stored),
      nullable: !column.notnull && !(keyHolds && column.pk > 0),
    };
  });
  const uniqueKeys = indexedFields(database, name, `"unique" and origin <> 'pk'`);
  return {
    name,
    kind: type === 'view' ? 'view' : 'table',
    estimatedRows: rows,
    ...(keyHolds && { primaryKey: key.map((column) => column.name) }),
    ...(uniqueKeys.length > 0 && { uniqueKeys }),
    fields,
  };
}

function contentsOf(database: Database, table: string, columns: Column[]): Contents {
  const from = `from ${quoteNameIn('sqlite', table)}`;
  const summaries = columns.map(({ name }, index) => {
    const value = quoteNameIn('sqlite', name);
    return `group_concat(distinct case
      when typeof(${value}) = 'text' and ${value} glob '[0-9][0-9][0-9][0-9]-*' then tidemark_time_kind(${value})
      else typeof(${value}) end) as "${index}"`;
  });
  const [found] = select<Record<number, string | null>>(database, `select ${summaries.join()} ${from}`);
  const [count] = select<{ n: number }>(database, `select count(*) as n ${from}`);
  return { rows: count?.n, kinds: columns.map((_, index) => found?.[index]?.split(',') ?? []) };
}

/** The fields of each index that meets `condition`. An expression in an index has no name. */
export function indexedFields(database: Database, table: string, condition: string): string[][] {
  const sql = `select name from pragma_index_list(?) where ${condition} and not partial order by name`;
  return select<{ name: string }>(database, sql, table)
    .map(({ name }) => select<{ name: string | null }>(database, 'select name from pragma_index_info(?)', name))
    .map((parts) => parts.map(({ name }) => name))
    .filter((names): names is string[] => !names.includes(null));
}

/** A view of a dropped table, or a table that needs an extension, must not keep the others from loading. */
export function unlessUnusable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof SQLite3Error && !/disk|not a database|out of memory/.test(error.message)) return undefined;
    throw error;
  }
}

export function select<Row>(database: Database, sql: string, ...values: string[]): Row[] {
  return database.all(sql, values) as Row[];
}
