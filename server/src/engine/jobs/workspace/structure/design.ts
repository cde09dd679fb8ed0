/** What a sandbox table should look like, given all that feeds it. */
import { targetName } from '../../../../catalog/metadata/names';
import type { CatalogObject } from '../../../../catalog/model/model';
import type { NameInSchema, ObjectName } from '../../../../db/common/metadata';
import type { FieldDefault, ForeignKey, ObjectStructure } from '../../../../db/common/structure';
import { qualifiedName, quoteText } from '../../../../sql/quote';
import type { Column } from '../../../target/columns';
import { INTEGER_DIGITS, isSortable } from '../../../target/types';
import { widen } from '../../../target/widen';

/** One source object whose rows go into a table. */
export interface Feed {
  object: CatalogObject;
  /** Its enabled fields. */
  columns: Column[];
  /** Those of its whole source. */
  structures: ObjectStructure[];
  /** The object's keys do not hold for what is read, as with the rows of inheriting tables. */
  mayRepeatKeys: boolean;
  timezone: string;
}

export interface ChosenTable {
  name: string;
  feeds: Feed[];
}

export interface ColumnDesign extends Column {
  notNull: boolean;
  default?: FieldDefault;
}

export interface IndexDesign {
  kind: 'primary' | 'unique' | 'plain';
  columns: string[];
}

export interface SandboxName extends NameInSchema {
  /** Quoted and qualified. */
  table: string;
}

export interface TableDesign extends SandboxName {
  columns: ColumnDesign[];
  indexes: IndexDesign[];
  /** In the sandbox's names. */
  foreignKeys: ForeignKey[];
  /** No two incoming rows can share a key, so the keys can be built after the rows are in. */
  keysHold: boolean;
  timezone: string;
}

export function designTable(schema: string, { name, feeds }: ChosenTable, chosen: ChosenTable[]): TableDesign {
  const names = new Set(feeds.flatMap((feed) => feed.columns.map((column) => column.name)));
  const columns = [...names].map((column) => designColumn(column, feeds));
  const indexes = designIndexes(feeds).filter((index) =>
    index.columns.every((part) => columns.some((column) => column.name === part && isSortable(column.type))),
  );
  const primary = indexes.find(({ kind }) => kind === 'primary')?.columns ?? [];
  for (const column of columns.filter((it) => primary.includes(it.name))) {
    column.notNull = true;
    if (primary.length === 1 && isOwnNumber(column, feeds)) column.default ??= { kind: 'id' };
  }
  return {
    schema,
    name,
    table: qualifiedName(schema, name),
    columns,
    indexes,
    foreignKeys: feeds.flatMap((feed) => foreignKeysOf(feed, chosen)),
    keysHold: feeds.length === 1 && feeds.every((feed) => keysHold(feed, indexes)),
    timezone: feeds[0]?.timezone ?? 'UTC',
  };
}

/** The tables' ids, as a list in SQL. */
export function relations(designs: TableDesign[]): string {
  return designs.map(({ table }) => `${quoteText(table)}::regclass`).join(', ');
}

export function sameColumns(a: (string | null)[], b: (string | null)[]): boolean {
  return a.length === b.length && a.every((name, index) => name === b[index]);
}

function designColumn(name: string, feeds: Feed[]): ColumnDesign {
  const types = feeds.flatMap((feed) => feed.columns.find((column) => column.name === name)?.type ?? []);
  const defaults = feeds.flatMap((feed) => structureOf(feed)?.defaults ?? []);
  const required = ({ object }: Feed): boolean =>
    object.metadata.fields.some((field) => targetName(field.name) === name && !field.nullable);
  // A default would make up values for the rows of a source that lacks the column.
  const inAll = types.length === feeds.length;
  return {
    name,
    type: types.reduce((a, b) => widen(a, b)),
    notNull: inAll && feeds.every(required),
    default: inAll ? defaults.find(({ field }) => targetName(field) === name)?.value : undefined,
  };
}

/** A key counts only where every source has it. */
function designIndexes(feeds: Feed[]): IndexDesign[] {
  const keysOf = ({ object: { metadata }, ...feed }: Feed): IndexDesign[] =>
    [
      ...(metadata.primaryKey ? [indexOn('primary', metadata.primaryKey)] : []),
      ...(metadata.uniqueKeys ?? []).map((fields) => indexOn('unique', fields)),
    ].filter((key) => hasColumns(feed, key.columns));
  const shared = (key: IndexDesign): boolean =>
    feeds.every((feed) => keysOf(feed).some((it) => it.kind === key.kind && sameColumns(it.columns, key.columns)));
  const keys = feeds.flatMap(keysOf).filter(shared);
  const plain = feeds.flatMap((feed) => structureOf(feed)?.indexes ?? []).map((fields) => indexOn('plain', fields));
  return [...keys, ...plain].filter(
    (index, place, all) => all.findIndex((it) => sameColumns(it.columns, index.columns)) === place,
  );
}

function indexOn(kind: IndexDesign['kind'], fields: string[]): IndexDesign {
  return { kind, columns: fields.map(targetName) };
}

function foreignKeysOf(feed: Feed, chosen: ChosenTable[]): ForeignKey[] {
  return (structureOf(feed)?.foreignKeys ?? []).flatMap((key) => {
    const [fields, parentFields] = [key.fields.map(targetName), key.parentFields.map(targetName)];
    const isParent = (other: Feed): boolean =>
      other.object.source.name === feed.object.source.name &&
      sameObject(other.object.metadata, key.parent) &&
      hasColumns(other, parentFields);
    const parent = chosen.find(({ feeds }) => feeds.some(isParent));
    return parent && hasColumns(feed, fields) ? { ...key, fields, parentFields, parent: { name: parent.name } } : [];
  });
}

/** A whole number that is not another table's id. Sources often leave those to a trigger or to the application. */
function isOwnNumber({ name, type }: Column, feeds: Feed[]): boolean {
  const keys = feeds.flatMap((feed) => structureOf(feed)?.foreignKeys ?? []);
  return INTEGER_DIGITS.has(type) && !keys.some(({ fields }) => fields.map(targetName).includes(name));
}

/** Values that differ in the source can become equal when they change type, as SQLite's 1 and '1' do. */
function keysHold({ object, columns, mayRepeatKeys }: Feed, indexes: IndexDesign[]): boolean {
  const keyed = new Set(indexes.flatMap((index) => (index.kind === 'plain' ? [] : index.columns)));
  const unchanged = ({ name, type }: Column): boolean =>
    object.metadata.fields.some(
      (field) =>
        targetName(field.name) === name &&
        field.targetType === type &&
        (field.id !== undefined || INTEGER_DIGITS.has(type)),
    );
  return !mayRepeatKeys && columns.filter(({ name }) => keyed.has(name)).every(unchanged);
}

function hasColumns(feed: Pick<Feed, 'columns'>, names: string[]): boolean {
  return names.every((name) => feed.columns.some((column) => column.name === name));
}

function structureOf({ structures, object }: Feed): ObjectStructure | undefined {
  return structures.find((structure) => sameObject(structure, object.metadata));
}

function sameObject(a: ObjectName, b: ObjectName): boolean {
  return a.name === b.name && a.schema === b.schema;
}
