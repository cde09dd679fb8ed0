import { SQLite3Error, type Database } from 'node-sqlite3-wasm';
import { quoteNameIn } from '../../sql/quote';
import { withComputedFrom } from '../common/computed-from';
import { withForeignKeys, type FieldMetadata, type ObjectMetadata } from '../common/metadata';
import type { FileSettings } from '../common/source';
import { foreignKeysOf, ignoresCase } from './foreign-keys';
import { generatingExpressions } from './generated';
import type { InferredTypes } from './inferred-types';
import { select } from './select';
import { targetTypeOf, timeKind } from './stored-types';

interface Column {
  name: string;
  type: string;
  notnull: number;
  /** Its place in the primary key, from 1. */
  pk: number;
  /** Above 1 for a generated column. */
  hidden: number;
}

interface Listed {
  name: string;
  kind: 'table' | 'view' | 'query';
}

/** What the catalog says of an object. One that it says nothing of is disabled. */
export interface Interest extends Pick<FileSettings, 'enabled' | 'saved'> {
  /** What to go by in place of a scan. */
  assumed?: InferredTypes;
  skipsCount?: boolean;
}

export interface DescribedObject {
  metadata: ObjectMetadata;
  unreadable?: string;
  /** The fields that have no value. */
  blank: string[];
  isAssumed?: boolean;
}

/** How many rows of a disabled object are looked at. */
const GLANCE_ROWS = 1000;

export function listObjects(database: Database): Listed[] {
  return select<Listed>(
    database,
    `select name, iif(type = 'view', 'view', 'table') as kind from pragma_table_list
     where schema = 'main' and type <> 'shadow' and name not glob 'sqlite_*' order by name`,
  );
}

/** Without `interests`, every object is scanned. */
export function describeObjects(database: Database, interests?: Map<string, Interest>): DescribedObject[] {
  database.function('tidemark_time_kind', (text) => timeKind(String(text)) ?? 'text', { deterministic: true });
  const objects = listObjects(database);
  const tables = objects.filter(({ kind }) => kind === 'table').map(({ name }) => name);
  const blank = new Set<FieldMetadata>();
  const described = objects.map((listed): DescribedObject => {
    const interest = interests?.get(listed.name) ?? { enabled: !interests };
    try {
      const assumed = interest.assumed && stillText(database, listed.name, interest.assumed);
      const metadata = describeObject(database, listed, { ...interest, assumed }, blank);
      return {
        blank: assumed?.blank ?? metadata.fields.filter((field) => blank.has(field)).map(({ name }) => name),
        isAssumed: assumed !== undefined,
        metadata: {
          ...metadata,
          ...withForeignKeys(foreignKeysOf(database, listed.name, tables), (key) => ignoresCase(database, key)),
        },
      };
    } catch (error) {
      if (!isUnusable(error)) throw error;
      // The fields last seen stay, so that it does not pass for one that lost them.
      const metadata = { ...listed, fields: interest.saved ?? [] };
      const remedy = 'Fix it in the database, or leave it disabled.';
      return {
        metadata,
        blank: [],
        unreadable: `The ${listed.kind} "${listed.name}" can't be opened: ${error.message}. ${remedy}`,
      };
    }
  });
  takeTypesOfKeys(
    described.map(({ metadata }) => metadata),
    blank,
  );
  return described;
}

/**
 * A read notices a value that needs a wider type, but not that a field's last odd text is gone, which changes how the
 * others are spelt in the target. Most text fields show that they are still text in their first row.
 */
function stillText(database: Database, table: string, assumed: InferredTypes): InferredTypes | undefined {
  const holdsText = (name: string): boolean =>
    select(database, `select 1 from ${quoteNameIn('sqlite', table)} where ${kindOf(name)} = 'text' limit 1`).length > 0;
  const texts = assumed.fields.filter(([name, type]) => type === 'text' && !assumed.blank.includes(name));
  return unlessUnusable(() => texts.every(([name]) => holdsText(name))) ? assumed : undefined;
}

/** A field that has no value yet will hold those of the key that it refers to. */
function takeTypesOfKeys(objects: ObjectMetadata[], blank: Set<FieldMetadata>): void {
  const fieldOf = (object: ObjectMetadata | undefined, name?: string): FieldMetadata | undefined =>
    object?.fields.find((field) => field.name === name);
  for (const object of objects) {
    for (const { fields, parent, parentFields } of object.foreignKeys ?? []) {
      const other = objects.find(({ name }) => name === parent.name);
      for (const [at, name] of fields.entries()) {
        const [field, key] = [fieldOf(object, name), fieldOf(other, parentFields[at])];
        if (field && key && blank.has(field)) field.targetType = key.targetType;
      }
    }
  }
}

/** Adds the fields in which it found no value to `blank`. */
export function describeObject(
  database: Database,
  listed: Listed,
  { enabled, saved, assumed, skipsCount }: Interest,
  blank: Set<FieldMetadata>,
): ObjectMetadata {
  const { name, kind } = listed;
  const columns = select<Column>(database, 'select * from pragma_table_xinfo(?) where hidden <> 1', name);
  // What an earlier scan found is a better guess than the first rows give, and shows no drift where there is none.
  const known = columns.map((column): Pick<FieldMetadata, 'targetType' | 'nullable'> | undefined => {
    const targetType = assumed?.fields.find(([field]) => field === column.name)?.[1];
    // Only a key's fields are asked whether they hold a NULL.
    if (targetType) return { targetType, nullable: column.pk > 0 && holdsNull(database, name, column) };
    return enabled ? undefined : saved?.find((field) => field.name === column.name && field.type === typeOf(column));
  });
  const scan = (): string[][] => kindsOf(database, name, columns, enabled ? undefined : GLANCE_ROWS);
  const kinds = kind === 'query' ? scan() : ((known.includes(undefined) ? unlessUnusable(scan) : undefined) ?? []);
  const mayBeNull = (column: Column): boolean => {
    const index = columns.indexOf(column);
    return known[index]?.nullable ?? kinds[index]?.includes('null') ?? false;
  };
  const key = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
  // Most primary keys may hold NULL, any number of times; one that does identifies no row.
  const keyHolds = key.length > 0 && !key.some(mayBeNull);
  const expressions = columns.some(({ hidden }) => hidden > 1) ? generatingExpressions(database, name) : undefined;
  const fields = columns.map((column, index): FieldMetadata => {
    const stored = (kinds[index] ?? []).filter((kind) => kind !== 'null');
    const field = {
      name: column.name,
      type: typeOf(column),
      targetType: known[index]?.targetType ?? targetTypeOf(column.type, stored),
      nullable: !column.notnull && !(keyHolds && column.pk > 0),
      ...withComputedFrom('sqlite', expressions?.get(index), columns),
    };
    if (!known[index] && stored.length === 0) blank.add(field);
    return field;
  });
  const uniqueKeys = indexedFields(database, name, `"unique" and origin <> 'pk'`);
  // A table is counted without reading its rows, but a view has to be run.
  const isCounted = !assumed && !skipsCount && ((enabled && kind === 'view') || kind === 'table');
  return {
    ...listed,
    estimatedRows: isCounted ? unlessUnusable(() => countOf(database, name)) : undefined,
    ...(keyHolds && { primaryKey: key.map((column) => column.name) }),
    ...(uniqueKeys.length > 0 && { uniqueKeys }),
    fields,
  };
}

function typeOf(column: Column): string {
  return column.type.toLowerCase() || 'any';
}

/** For each column, the kinds of value that it holds. */
function kindsOf(database: Database, table: string, columns: Column[], limit?: number): string[][] {
  const summaries = columns.map(({ name }, index) => `group_concat(distinct ${kindOf(name)}) as "${index}"`);
  const whole = quoteNameIn('sqlite', table);
  const rows = limit === undefined ? whole : `(select * from ${whole} limit ${limit})`;
  const [found] = select<Record<number, string | null>>(database, `select ${summaries.join()} from ${rows}`);
  return columns.map((_, index) => found?.[index]?.split(',') ?? []);
}

function kindOf(column: string): string {
  const value = quoteNameIn('sqlite', column);
  return `case when typeof(${value}) = 'text' and ${value} glob '[0-9][0-9][0-9][0-9]-*'
    then tidemark_time_kind(${value}) else typeof(${value}) end`;
}

/** The key's index answers this. */
function holdsNull(database: Database, table: string, { name, notnull }: Column): boolean {
  const sql = `select 1 from ${quoteNameIn('sqlite', table)} where ${quoteNameIn('sqlite', name)} is null limit 1`;
  return !notnull && select(database, sql).length > 0;
}

function countOf(database: Database, table: string): number | undefined {
  return select<{ n: number }>(database, `select count(*) as n from ${quoteNameIn('sqlite', table)}`)[0]?.n;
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
    if (isUnusable(error)) return undefined;
    throw error;
  }
}

function isUnusable(error: unknown): error is SQLite3Error {
  return error instanceof SQLite3Error && !/disk|not a database|out of memory/.test(error.message);
}
