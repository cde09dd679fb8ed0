/** Follows a query's fields through the source's views, by the texts that the database has for them. */
import {
  allOrigins,
  distinct,
  isUntraced,
  sameName,
  untraced,
  type Columns,
  type FieldOrigin,
  type KnownTable,
} from './name-scopes';
import type { Obstacles } from './obstacles';
import { readQuery, type SqlContext } from './read-names';

export interface ViewText {
  schema?: string;
  name: string;
  /** Its SELECT. Absent where the database does not show it. */
  text?: string;
  /** Completes "it reads the view x, …" where there is no text. */
  whyNot?: string;
}

/** What the database tells of the views and functions that a query goes through. */
export interface Dependencies extends Obstacles {
  /** Those that it reads, at any depth, and perhaps more. */
  views: ViewText[];
  /** A text that holds one of these signs may call the function `name`, which reads tables. The sign can be empty. */
  operators?: { sign: string; name: string }[];
}

/** For each of a result's fields, what its text makes it from. */
export function originsOfFields({ columns, open, shared = [] }: Columns, names: string[]): FieldOrigin[][] {
  const unmatched = columns.filter(({ name }) => !names.some((it) => sameName(name, it)));
  const isInOrder =
    columns.length === names.length && columns.every(({ name }, at) => name === undefined || sameName(name, names[at]));
  return names.map((name, at) => {
    const named = isInOrder ? columns.slice(at, at + 1) : columns.filter((column) => sameName(column.name, name));
    const meant = [named, unmatched, open ? [] : columns].find((some) => some.length > 0) ?? [];
    return [...meant.flatMap((it) => it.origins), ...shared];
  });
}

/** For each of the query's fields, the origins that its own text does not show. */
export function traceQuery(
  text: string,
  names: string[],
  context: Pick<SqlContext, 'dialect' | 'find'>,
  dependencies: Dependencies,
): FieldOrigin[][] {
  const keyOf = ({ schema, name }: Pick<KnownTable, 'schema' | 'name'>): string => JSON.stringify([schema, name]);
  const views = new Map(dependencies.views.map((view) => [keyOf(view), view]));
  const traced = new Map<KnownTable, FieldOrigin[][]>();
  const read = (sql: string): Columns =>
    withOperators(readQuery(sql, { ...context, obstacles: dependencies }).result, sql, dependencies);
  const below = ({ table, field }: FieldOrigin): FieldOrigin[] => {
    const view = views.get(keyOf(table));
    if (!view) return [];
    const fields = traced.get(table) ?? originsInView(table, view, read);
    traced.set(table, fields);
    return fields[table.fields.findIndex(({ name }) => name === field)] ?? [];
  };
  return originsOfFields(read(text), names).map((own) => {
    const found = new Map<string, FieldOrigin>();
    const add = (origin: FieldOrigin): unknown => found.set(keyOf(origin.table) + origin.field, origin);
    [...own.filter(isUntraced), ...own.flatMap(below)].forEach(add);
    for (const origin of found.values()) below(origin).forEach(add);
    return [...found.values()];
  });
}

/** A view can have a list of names of its own, so its fields are told by their places. */
function originsInView(table: KnownTable, { text, whyNot }: ViewText, read: (sql: string) => Columns): FieldOrigin[][] {
  if (text === undefined) return table.fields.map(() => [untraced(`it reads ${table.name}, ${whyNot}`)]);
  const result = read(text);
  const { columns, open, shared = [] } = result;
  const isInOrder = !open && columns.length === table.fields.length;
  return table.fields.map((_, at) =>
    isInOrder ? distinct([...(columns[at]?.origins ?? []), ...shared]) : allOrigins(result),
  );
}

function withOperators(result: Columns, text: string, { operators = [] }: Dependencies): Columns {
  const used = operators.find(({ sign }) => text.toLowerCase().includes(sign));
  if (used === undefined) return result;
  const way = used.sign ? `it uses ${used.sign}, behind which the source has` : 'the source has an implicit cast by';
  const cause = untraced(`${way} ${used.name}(), which may read any table`);
  return { ...result, shared: [...(result.shared ?? []), cause] };
}
