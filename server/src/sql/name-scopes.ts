/** What a name in a SELECT can mean, and which tables' fields its values come from. */

/** A table or view of the source, as far as names go. */
export interface KnownTable {
  schema?: string;
  name: string;
  fields: { name: string; type?: string }[];
  primaryKey?: string[];
  uniqueKeys?: string[][];
}

export interface FieldOrigin {
  table: KnownTable;
  field: string;
}

export interface Column {
  /** Absent for an expression with no alias. */
  name?: string;
  origins: FieldOrigin[];
}

/** The columns of a table, a subquery or a function. */
export interface Columns {
  columns: Column[];
  /** It may have others, or these in another order. */
  open?: boolean;
  /** What any of its columns may be made from. */
  shared?: FieldOrigin[];
  /** The fields that `rowid` can be another name for. */
  rowId?: FieldOrigin[];
}

export interface Relation extends Columns {
  /** Its alias, or else its own name. */
  name?: string;
}

export interface CommonTable {
  name: string;
  /** Absent until its own text has been read. */
  result?: Columns;
  /** Reads its text, once. */
  read?: () => void;
  /** It can be named in its own text and in the earlier ones of its list. */
  isHoisted: boolean;
  isRecursive?: boolean;
}

export interface Scope {
  parent?: Scope;
  relations: Relation[];
  commonTables: CommonTable[];
  /** The select list's own names. */
  aliases: string[];
}

export const UNKNOWN: Columns = { columns: [], open: true };

/** Stands for whatever a name that can't be followed is made from, which may be any field. */
export const UNTRACED: FieldOrigin = { table: { name: '', fields: [] }, field: '' };

/** The same, with what stands in the way. */
export function untraced(cause: string): FieldOrigin {
  return { table: UNTRACED.table, field: cause };
}

export function isUntraced({ table }: FieldOrigin): boolean {
  return table === UNTRACED.table;
}

export const ANYTHING: Columns = { ...UNKNOWN, shared: [UNTRACED] };

export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

export function scopeIn(parent?: Scope): Scope {
  return { parent, relations: [], commonTables: [], aliases: [] };
}

/** The innermost first. */
export function scopesFrom(scope: Scope | undefined): Scope[] {
  const scopes: Scope[] = [];
  for (let each = scope; each; each = each.parent) scopes.push(each);
  return scopes;
}

export function relationNamed(scope: Scope, name: string | undefined): Relation | undefined {
  const alike = scopesFrom(scope)
    .map(({ relations }) => relations.filter((relation) => sameName(relation.name, name)))
    .find((relations) => relations.length > 0);
  return alike?.find((relation) => relation.name === name) ?? alike?.[0];
}

/** Of several tables that one name can mean, the columns of all. */
export function columnsOf(tables: KnownTable[]): Columns {
  const columns = tables.flatMap((table) =>
    table.fields.map(({ name }) => ({ name, origins: [{ table, field: name }] })),
  );
  const shared = tables.flatMap(({ name, fields }) =>
    fields.length > 0 ? [] : untraced(`it reads ${name}, whose fields the source does not list`),
  );
  return { columns, shared, open: tables.length !== 1 || columns.length === 0, rowId: tables.flatMap(rowIdOf) };
}

/** An integer that is the primary key, or in MySQL a unique key of a table that has none. */
function rowIdOf(table: KnownTable): FieldOrigin[] {
  const keys = table.primaryKey ? [table.primaryKey] : (table.uniqueKeys ?? []);
  return table.fields
    .filter(
      ({ name, type = 'int' }) => /int|bit|year/i.test(type) && keys.some((key) => key.length === 1 && key[0] === name),
    )
    .map(({ name }) => ({ table, field: name }));
}

/** Without repeats, which would double at each level of a query. */
export function distinct(origins: FieldOrigin[]): FieldOrigin[] {
  return [...new Set(origins)];
}

export function allOrigins({ columns, shared = [] }: Columns): FieldOrigin[] {
  return distinct([...shared, ...columns.flatMap(({ origins }) => origins)]);
}

/** Undefined where it surely has no such column. */
export function originsIn(result: Columns, name: string): FieldOrigin[] | undefined {
  const { columns, open, shared = [] } = result;
  const named = columns.filter((column) => sameName(column.name, name));
  const meant = named.length > 0 ? named : columns.filter((column) => column.name === undefined);
  return meant.length > 0 || open ? allOrigins({ columns: meant, shared }) : undefined;
}

/** As after `t (a, b)`. */
export function renamed(result: Columns, names: string[]): Columns {
  if (names.length === 0) return result;
  const columns = names.map((name, at) => ({ name, origins: result.columns[at]?.origins ?? [] }));
  const shared = result.open ? allOrigins(result) : result.shared;
  return { columns: [...columns, ...result.columns.slice(names.length)], open: result.open, shared };
}

/** As by UNION: the first gives the names. */
export function united(first: Columns, second: Columns): Columns {
  if (first.open || second.open) return { ...first, shared: distinct([...allOrigins(first), ...allOrigins(second)]) };
  return {
    columns: first.columns.map(({ name, origins }, at) => ({
      name,
      origins: distinct([...origins, ...(second.columns[at]?.origins ?? [])]),
    })),
    shared: distinct([...(first.shared ?? []), ...(second.shared ?? [])]),
  };
}
