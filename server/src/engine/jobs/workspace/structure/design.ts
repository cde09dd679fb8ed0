/** What a sandbox table should look like, given all that feeds it. */
import { isDeepStrictEqual } from 'node:util';
import { hides, type Mask } from '../../../../catalog/model/masks';
import type { CatalogObject } from '../../../../catalog/model/model';
import { sourceColumn } from '../../../../catalog/model/target-names';
import { revealedBy } from '../../../../catalog/sources/generated-fields';
import type { FieldMetadata, NameInSchema, ObjectName } from '../../../../db/common/metadata';
import type { Definition, FieldDefault, ForeignKey, ObjectStructure, OwnType } from '../../../../db/common/structure';
import { qualifiedName, quoteText } from '../../../../sql/quote';
import type { Column } from '../../../target/columns';
import { INTEGER_DIGITS, isSortable } from '../../../target/types';
import { widen } from '../../../target/widen';

/** One source object whose rows go into a table. */
export interface Feed {
  object: CatalogObject;
  /** Its enabled fields. */
  columns: Column[];
  /** Its fields as the source has them now, if it could be asked. */
  described?: FieldMetadata[];
  /** Those of its whole source. */
  structures: ObjectStructure[];
  /** The object's keys do not hold for what is read, as with the rows of inheriting tables. */
  mayRepeatKeys: boolean;
  /** It is read from a copy that has every version of a row, which no constraint of the source holds for. */
  keepsVersions: boolean;
  timezone: string;
}

export interface ChosenTable {
  name: string;
  feeds: Feed[];
}

export interface ColumnDesign extends Column {
  notNull: boolean;
  default?: FieldDefault;
  ownType?: OwnType;
  /** The enum that it has in the source, and can't have here since its mask gives other values. */
  maskedEnum?: string;
  /** Its expression in the source, which a sandbox can repeat if it is `portable`. */
  generated?: { expression: string; portable: boolean };
  /** A masked field that its real values would show, as they are computed from that. */
  reveals?: string;
}

export interface IndexDesign {
  kind: 'primary' | 'unique' | 'plain';
  columns: string[];
  nullsNotDistinct?: boolean;
  deferrable?: ForeignKey['deferrable'];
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
  definitions: Definition[];
  /** What the source has that no sandbox gets. */
  others: string[];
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
    definitions: sharedBy(feeds, (feed) => (feed.keepsVersions ? [] : structureOf(feed)?.definitions)),
    others: [...new Set(feeds.flatMap((feed) => structureOf(feed)?.others ?? []))],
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
    object.metadata.fields.some((field) => sourceColumn(field.name) === name && !field.nullable);
  // A default would make up values for the rows of a source that lacks the column.
  const inAll = types.length === feeds.length;
  const own = feeds.flatMap(({ object }) =>
    object.fields.filter(({ metadata }) => sourceColumn(metadata.name) === name),
  );
  const isAsInSource = own.every(({ type, mask }) => type === undefined && !hides(mask));
  const only = <T extends { field: string }>(items: (structure: ObjectStructure) => T[] | undefined): T | undefined =>
    sharedBy(feeds, (feed) => [structureOf(feed) ?? []].flat().flatMap((it) => items(it) ?? [])).find(
      ({ field }) => sourceColumn(field) === name,
    );
  const ownType = only(({ ownTypes }) => ownTypes);
  const keepsType = ownType?.labels
    ? own.every(({ type, mask }) => type === undefined && givesLabels(mask, ownType))
    : isAsInSource || types.every((type) => type === 'text');
  return {
    name,
    ownType: keepsType ? ownType : undefined,
    maskedEnum: !keepsType && ownType?.labels && own.every(({ type }) => type === undefined) ? ownType.name : undefined,
    generated: isAsInSource ? only(({ generated }) => generated) : undefined,
    reveals: feeds.flatMap((feed) => maskedBehind(name, feed) ?? [])[0],
    type: types.reduce((a, b) => widen(a, b)),
    notNull: inAll && feeds.every(required),
    default: inAll ? defaults.find(({ field }) => sourceColumn(field) === name)?.value : undefined,
  };
}

function givesLabels(mask: Mask | undefined, { labels = [], isArray }: OwnType): boolean {
  if (!hides(mask) || mask.kind === 'blank') return true;
  return mask.value !== undefined && !isArray && labels.includes(mask.value);
}

/** The items that every feed has. */
function sharedBy<T>([first, ...others]: Feed[], itemsOf: (feed: Feed) => T[] | undefined): T[] {
  const isIn = (feed: Feed, item: T): boolean => itemsOf(feed)?.some((it) => isDeepStrictEqual(it, item)) === true;
  return ((first && itemsOf(first)) ?? []).filter((item) => others.every((feed) => isIn(feed, item)));
}

function maskedBehind(name: string, { object, described = object.metadata.fields }: Feed): string | undefined {
  const field = described.find((it) => it.computedFrom && sourceColumn(it.name) === name);
  return field && revealedBy(object, field.name, described)?.metadata.name;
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
  const rules = sharedBy(feeds, (feed) => structureOf(feed)?.keyRules);
  const withRules = (key: IndexDesign): IndexDesign => {
    const found = rules.find(({ fields }) => sameColumns(fields.map(sourceColumn), key.columns));
    return found ? { ...key, nullsNotDistinct: found.nullsNotDistinct, deferrable: found.deferrable } : key;
  };
  const keys = feeds.flatMap(keysOf).filter(shared).map(withRules);
  const plain = feeds.flatMap((feed) => structureOf(feed)?.indexes ?? []).map((fields) => indexOn('plain', fields));
  return [...keys, ...plain].filter(
    (index, place, all) => all.findIndex((it) => sameColumns(it.columns, index.columns)) === place,
  );
}

function indexOn(kind: IndexDesign['kind'], fields: string[]): IndexDesign {
  return { kind, columns: fields.map(sourceColumn) };
}

function foreignKeysOf(feed: Feed, chosen: ChosenTable[]): ForeignKey[] {
  return (structureOf(feed)?.foreignKeys ?? []).flatMap((key) => {
    const [fields, parentFields] = [key.fields.map(sourceColumn), key.parentFields.map(sourceColumn)];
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
  return INTEGER_DIGITS.has(type) && !keys.some(({ fields }) => fields.map(sourceColumn).includes(name));
}

/** Values that differ in the source can become equal when they change type, as SQLite's 1 and '1' do. */
function keysHold({ object, columns, mayRepeatKeys }: Feed, indexes: IndexDesign[]): boolean {
  const keyed = new Set(indexes.flatMap((index) => (index.kind === 'plain' ? [] : index.columns)));
  const unchanged = ({ name, type }: Column): boolean =>
    object.metadata.fields.some(
      (field) =>
        sourceColumn(field.name) === name &&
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
