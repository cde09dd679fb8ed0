import { createHash } from 'node:crypto';
import { displayName, targetName } from '../../catalog/metadata/names';
import { hides } from '../../catalog/model/masks';
import type { CatalogField, CatalogObject, Deletes, WatermarkKind } from '../../catalog/model/model';
import { deletesOf, isFileSet, usesSetting } from '../../catalog/model/strategies';
import { columnFor } from '../../catalog/model/target-names';
import { isMadeText, whyUnfit } from '../../catalog/sources/mask-fit';
import { querySignature } from '../../catalog/sources/queries';
import { filterReadsHidden, hasSubquery, readsHidden } from '../../catalog/sources/revealed-fields';
import { unambiguousZone } from '../../common/time-zones';
import { LINE_FIELD, type FieldMetadata, type ObjectName } from '../../db/common/metadata';
import { capabilitiesOf } from '../../db/registry';
import { Failure } from '../../protocol/failure';
import type { LoadRequest } from '../../protocol/jobs';
import { bindFilter } from '../../sql/bind-filter';
import { TARGET_DIALECT, type Filter } from '../../sql/filter';
import { findField } from '../../sql/find-field';
import { SYSTEM_COLUMNS } from '../../sql/postgres-fields';
import { qualifiedName, quoteText } from '../../sql/quote';
import { tokenizeIn, withoutComments } from '../../sql/tokens';
import type { Maskers } from '../masks/masked-reader';
import { maskerFor, type Masker } from '../masks/maskers';
import { bySourceName, masksOf } from '../masks/stored-masks';
import type { HeldFields } from '../state/held-fields';
import type { LastLoad, LateColumn, LoadShape, StoredMasks } from '../state/tables';
import { columnOf, hashOf, type Column } from '../target/columns';
import type { TableName, TargetTable } from '../target/inspect-table';
import { isText, TIMESTAMP, typeParts } from '../target/types';
import { boundQuery, type FilterValues } from './parameters';
import { planChecks, type PlannedCheck } from './planned-checks';
import type { SchemaSnapshot } from './schema-snapshot';

export interface PlannedColumn {
  name: string;
  field: FieldMetadata;
  /** The type that the catalog asks for, as the user spelt it. */
  override?: string;
  comment?: string;
  /** See `HeldColumn`. */
  hashedAs?: string;
  late?: LateColumn;
}

/** One object's load, decided as far as it can be without looking at the target. */
export interface LoadPlan {
  object: CatalogObject;
  /** The objects that its masks can have come from. Absent where nothing stored is replaced. */
  peers?: CatalogObject[];
  snapshot: SchemaSnapshot;
  name: TableName;
  /** Quoted and qualified. */
  table: string;
  columns: PlannedColumn[];
  maskers: Maskers;
  /** Only a load asks for them, and so needs their parameters. */
  planChecks(): PlannedCheck[];
  /** Column names; empty when rows are not matched by key. */
  key: string[];
  /** Whether the source itself keeps the key from repeating. A unique index lets keys with a NULL repeat. */
  keyIsUnique: 'always' | 'unlessNull' | 'never';
  watermark?: { column: PlannedColumn; kind: WatermarkKind };
  /** The zone of the source's zoneless times. */
  timezone: string;
  /** The table is to hold all the source's rows, and not only those from a watermark on. */
  full: boolean;
  /** Every row has to be fetched, whatever is known of it. */
  readsAll: boolean;
  deletes: Deletes;
  /** Of a backfill: the watermark's values, as the state would hold them. */
  range?: { from?: string; to?: string };
  condition?: string;
  /** What the condition is made of. */
  filters: Filter[];
  /** Of a query object: its text, bracketed and bound. */
  query?: string;
  /** Disabled fields that a file's condition needs. They go no further than the stage. */
  filterFields: FieldMetadata[];
  descendants: ObjectName[];
  /** The filter's parameters that have their value for this run alone. */
  givenParameters: string[];
  allowDeletes: boolean;
  /** The user has confirmed the loss of a history. */
  confirmed: boolean;
  dryRun: boolean;
  shape: Omit<LoadShape, 'columns'>;
}

export function planLoad(
  object: CatalogObject,
  snapshot: SchemaSnapshot,
  descendants: ObjectName[],
  parameters: FilterValues,
  request: LoadRequest,
): LoadPlan {
  const { source, where, mergeStrategy } = object;
  const live = snapshot.live.get(object.metadata);
  if (object.query && live?.unreadable) throw new Failure(live.unreadable);
  const columns = object.fields.filter((field) => field.enabled).map(planColumn);
  const excluded = object.fields.filter((field) => !field.enabled).map((field) => field.metadata);
  const denied = new Set(live?.denied?.fields);
  if (columns.some((column) => denied.has(column.field.name))) {
    throw new Failure(`Permission denied: connection "${source.connection}" may not read it. ${live?.denied?.remedy}`);
  }

  const chosen = parameters.chosenFor(object);
  const fieldNames = object.fields.map((field) => field.metadata.name);
  const key = usesSetting(object, 'candidateKey') ? object.key.map((name) => columnFor(object, name)) : [];
  const isBackfill = (request.from ?? request.to) !== undefined;
  const full = !isBackfill && (request.full === true || object.loadStrategy !== 'incremental');
  const timezone = unambiguousZone(source.timezone ?? snapshot.timezone);
  const marked = columns.find((column) => column.field.name === object.watermark?.field);
  const watermark = marked && object.watermark && { column: marked, kind: object.watermark.kind };
  return {
    object,
    snapshot,
    name: { schema: source.schema, table: object.table },
    table: qualifiedName(source.schema, object.table),
    columns,
    maskers: maskersOf(object, parameters),
    planChecks: () => planChecks(object, parameters),
    key,
    keyIsUnique: descendants.length > 0 || live?.hasChunks ? 'never' : uniqueness(object, columns),
    watermark,
    timezone,
    full,
    readsAll: request.full === true,
    deletes: isBackfill ? 'ignore' : deletesOf(object, full),
    condition: where && bindFilter(where, new Map([...parameters.builtIn, ...chosen]), fieldNames),
    filters: where ? [where] : [],
    query: boundQuery(object, parameters),
    filterFields: filterFields(object),
    descendants,
    givenParameters: parameters.givenFor(object),
    allowDeletes: request.allowDeletes ?? false,
    confirmed: request.yes ?? false,
    dryRun: request.dryRun ?? false,
    shape: {
      object: displayName('', object.metadata),
      database: snapshot.identity,
      server: snapshot.server,
      incarnation: live?.incarnation,
      definition: live?.definition,
      descendants: descendants.map((descendant) => displayName('', descendant)).sort(),
      filter: filterDigest(object),
      query: querySignature(object.metadata),
      parameters: digest([...chosen].sort(([a], [b]) => (a < b ? -1 : 1))),
      options: digest(Object.entries(object.options).sort(([a], [b]) => (a < b ? -1 : 1))),
      excluded: excluded.map(({ name }) => name),
      excludedIds: excluded.map(({ id }) => id ?? null),
      mergeStrategy,
      key,
      masks: masksOf(object, parameters.maskSecret),
      conversionZone: columns.some(convertsZoneless) ? timezone : undefined,
      watermark: watermark && {
        field: watermark.column.name,
        kind: watermark.kind,
        timezone: watermark.kind === 'timestamp' || watermark.kind === 'date' ? timezone : undefined,
      },
    },
  };
}

export function filterDigest({ where, query, source }: CatalogObject): string {
  if (query) return digest([where?.text.trim(), source.timezone, query.text.trim()]);
  return digest([where?.text.trim(), where && source.timezone]);
}

export function convertsZoneless({ field, override }: PlannedColumn): boolean {
  const { base } = typeParts(field.targetType);
  return override !== undefined && (base === TIMESTAMP || base === 'date' || isText(base));
}

function filterFields({ metadata, where, fields }: CatalogObject): FieldMetadata[] {
  if (metadata.kind !== 'file' || !where) return [];
  const names = fields.map((field) => field.metadata.name);
  const used = new Set(where.fields.map((reference) => findField(reference, names)));
  for (const name of systemNamesIn(where)) used.add(findField({ name, quoted: false, start: 0, end: 0 }, names));
  return fields.filter((field) => !field.enabled && used.has(field.metadata.name)).map((field) => field.metadata);
}

/** A filter does not list these among its fields. A file has no system columns, so there they can only mean one. */
function systemNamesIn({ text }: Filter): string[] {
  const words = withoutComments(tokenizeIn(TARGET_DIALECT, text)).map((token) =>
    token.text.replaceAll('"', '').toLowerCase(),
  );
  return words.filter((word) => SYSTEM_COLUMNS.has(word));
}

function planColumn(field: CatalogField): PlannedColumn {
  const { metadata, type, businessName, description } = field;
  const comment = [businessName, description].filter(Boolean).join(': ') || metadata.comment;
  return { name: field.column, field: asMasked(field), override: type, comment };
}

function asMasked(field: CatalogField): FieldMetadata {
  return hides(field.mask) && isMadeText(field) ? { ...field.metadata, targetType: 'text' } : field.metadata;
}

/** A filter of a workspace is checked here, where it stands as the object's `where`. */
function maskersOf(object: CatalogObject, { maskSecret }: FilterValues): Maskers {
  const maskers = new Map<string, Masker>();
  for (const field of object.fields) {
    const { mask, enabled, metadata } = field;
    if (!enabled || !hides(mask)) continue;
    const why = whyUnfit(object, field);
    if (why !== undefined) throw new Failure(`Field "${metadata.name}" can't have the mask "${mask.kind}": ${why}`);
    maskers.set(metadata.name, maskerFor(mask, metadata.targetType, maskSecret));
  }
  return maskers;
}

/** Whether an error of the source could quote the value of a disabled or masked field. */
export function touchesHidden({ object, maskers, filters, peers }: LoadPlan): boolean {
  if (maskers.size > 0) return true;
  const defaults = object.origins.fields.filter(({ layer }) => layer.kind === 'defaults');
  if (filters.some((filter) => filterReadsHidden(filter, object.fields))) return true;
  const texts = [...filters.filter(hasSubquery), ...(object.query ? [object.query] : [])];
  if (texts.length === 0) return false;
  const ofSource = peers?.filter(({ source }) => source.name === object.source.name);
  return !ofSource || readsHidden(texts, ofSource, defaults);
}

export function isMasked({ maskers }: LoadPlan, { field }: PlannedColumn): boolean {
  return maskers.has(field.name);
}

function uniqueness({ metadata, key }: CatalogObject, columns: PlannedColumn[]): LoadPlan['keyIsUnique'] {
  // A conversion can make two values one: the texts '7' and '07' as integers.
  const asRead = new Map(columns.filter((column) => !column.override).map(({ field }) => [field.name, field]));
  const enforced = [metadata.primaryKey ?? [], ...(metadata.uniqueKeys ?? [])].filter(
    (fields) => fields.length > 0 && fields.every((name) => key.includes(name) && asRead.has(name)),
  );
  if (enforced.some((fields) => fields.every((name) => !asRead.get(name)?.nullable))) return 'always';
  return enforced.length > 0 ? 'unlessNull' : 'never';
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/**
 * For each enabled object of a source, the inheriting tables whose rows are read with it. A table that is not enabled
 * goes with its nearest enabled ancestor, and with only one where it has several, so that each row is read once.
 */
export function assignDescendants(objects: CatalogObject[]): Map<CatalogObject, ObjectName[]> {
  const id = ({ schema, name }: ObjectName): string => JSON.stringify([schema, name]);
  const byName = new Map(objects.map((object) => [id(object.metadata), object]));
  const parentsOf = (object: CatalogObject): CatalogObject[] =>
    (object.metadata.parents ?? []).flatMap((parent) => byName.get(id(parent)) ?? []);

  const assigned = new Map<CatalogObject, ObjectName[]>();
  for (const object of objects) {
    if (object.enabled) continue;
    let generation = parentsOf(object);
    while (generation.length > 0 && !generation.some((ancestor) => ancestor.enabled)) {
      generation = [...new Set(generation.flatMap(parentsOf))];
    }
    const reader = generation.find((ancestor) => ancestor.enabled);
    if (!reader) continue;
    const { schema, name } = object.metadata;
    assigned.set(reader, [...(assigned.get(reader) ?? []), { schema, name }]);
  }
  return assigned;
}

/**
 * A file's types are inferred afresh from its values, but a column keeps its kind of type. Text stays text: as a
 * boolean, a date or a number, the stored `TRUE`, `31.12.2024` or `1,50` would come back spelt another way. And a note
 * among numbers is rejected, since a column that turned to text would break every query on it.
 */
export function keepStoredTypes(plan: LoadPlan, table: TargetTable | undefined): LoadPlan {
  const live = plan.snapshot.live.get(plan.object.metadata);
  if (!live?.fieldWithin || !table) return plan;
  const types = new Map(table.columns.map(({ name, type }) => [name, type]));
  const asStored = (column: PlannedColumn): PlannedColumn => {
    const stored = types.get(column.name);
    if (stored === undefined || column.override !== undefined || isMasked(plan, column)) return column;
    const { field } = column;
    if (stored !== 'text') return { ...column, field: live.fieldWithin?.(field, stored) ?? field };
    if (column === plan.watermark?.column) return column;
    return { ...column, field: { ...field, type: 'text', targetType: 'text' } };
  };
  return withColumns(plan, plan.columns.map(asStored));
}

function withColumns(plan: LoadPlan, columns: PlannedColumn[]): LoadPlan {
  const marked = columns.find(({ name }) => name === plan.watermark?.column.name);
  return { ...plan, columns, watermark: plan.watermark && marked && { ...plan.watermark, column: marked } };
}

/** Whether one new value can change a field's type, while all the others stay as they were written. */
export function infersTypes({ snapshot }: LoadPlan): boolean {
  return capabilitiesOf(snapshot.endpoint).infersTypes;
}

/** Keeps the stored hashes valid for fields whose names have changed, or that came late. */
export function keepHashOrder(plan: LoadPlan, last: LastLoad | null): LoadPlan {
  const earlier = new Map(last?.held?.flatMap(({ column, hashedAs }) => (hashedAs ? [[column, hashedAs]] : [])));
  const late = new Map(last?.columns.flatMap(({ name, late }) => (late ? [[name, late]] : [])));
  if (earlier.size === 0) return withLateColumns(plan, late);
  const columns = plan.columns.map((column) => ({ ...column, hashedAs: earlier.get(column.name) }));
  return withLateColumns(withColumns(plan, columns), late);
}

/** The state keeps no value of a masked field, as it may be from before the mask. */
export function withLateColumns(plan: LoadPlan, byName: Map<string, LateColumn>): LoadPlan {
  if (byName.size === 0) return plan;
  const marked = (column: PlannedColumn): PlannedColumn => {
    const late = byName.get(column.name);
    return late ? { ...column, late: isMasked(plan, column) ? { rank: late.rank } : late } : column;
  };
  return withColumns(plan, plan.columns.map(marked));
}

/** What a late column adds to the text that is hashed: nothing, where it has its usual value. */
export function lateText(value: string, { rank, usual = '()' }: LateColumn): string {
  return `coalesce('${rank}' || nullif(row(${value})::text collate "C", ${quoteText(usual)}), '')`;
}

/** A row's `_rowhash`. It goes by the fields' names, so neither their order nor their columns' names matter. */
export function rowHash(plan: LoadPlan, columns: Column[], alias: string): string {
  const places = new Map(
    plan.columns.map(({ name, field, hashedAs }) => [name, `${targetName(hashedAs ?? field.name)}\0${field.name}`]),
  );
  const placeOf = ({ name }: Column): string => places.get(name) ?? name;
  const sorted = hashedColumns(plan, columns).toSorted((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1));
  const late = new Map(plan.columns.map(({ name, late }) => [name, late]));
  const suffixes = sorted.flatMap((column) => {
    const found = late.get(column.name);
    return found ? lateText(columnOf(alias, column), found) : [];
  });
  const early = sorted.filter(({ name }) => !late.get(name)).map((column) => columnOf(alias, column));
  return hashOf(early, suffixes);
}

/** Not a row's line, or one line put into a file would make new rows of all that follow it. */
export function hashedColumns<C extends Column>(plan: LoadPlan, columns: C[]): C[] {
  return isFileSet(plan.object) ? columns.filter(({ name }) => name !== LINE_FIELD) : columns;
}

/** Whether the strategy chooses among the versions of a key by itself. */
export function keepsNewest({ object }: LoadPlan): boolean {
  return object.mergeStrategy === 'incremental' || object.mergeStrategy === 'fullDedupe';
}

/** Whether a key may be read more than once, so that one of its rows has to be chosen. */
export function dedupes(plan: LoadPlan): boolean {
  return plan.key.length > 0 && plan.keyIsUnique !== 'always' && (keepsNewest(plan) || isFileSet(plan.object));
}

export function profiledMasks({ columns, shape }: LoadPlan): StoredMasks {
  return bySourceName(shape.masks, (column) => columns.find(({ name }) => name === column)?.field.name ?? column);
}

export function heldBy({ columns, shape }: LoadPlan): HeldFields {
  return { fields: columns.map(({ field }) => field.name), excluded: shape.excluded };
}

export function isFile(plan: LoadPlan): boolean {
  return plan.object.metadata.kind === 'file';
}

/** The key's columns, in the key's order. */
export function plannedKey({ key, columns }: LoadPlan): PlannedColumn[] {
  return key.flatMap((name) => columns.find((column) => column.name === name) ?? []);
}

/** Whether the source's keys can be held against the stored ones without the rest of their rows. */
export function hasComparableKey(plan: LoadPlan): boolean {
  return plan.key.length > 0 && !isFile(plan) && plannedKey(plan).every(({ override }) => override === undefined);
}
