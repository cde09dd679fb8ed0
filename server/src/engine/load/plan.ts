import { createHash } from 'node:crypto';
import type { FieldMetadata, ObjectName } from '../../catalog/metadata';
import type { CatalogField, CatalogObject, WatermarkKind } from '../../catalog/model';
import { displayName, targetName } from '../../catalog/names';
import { unambiguousZone } from '../../catalog/time-zones';
import { Failure } from '../../protocol/failure';
import type { LoadRequest } from '../../protocol/jobs';
import { bindFilter } from '../../sql/bind-filter';
import { findField } from '../../sql/find-field';
import { qualifiedName } from '../../sql/quote';
import type { LoadShape, TableName } from '../state/tables';
import type { Survey } from '../survey';
import type { FilterValues } from './parameters';
import { isText, TIMESTAMP, typeParts } from './types';

export interface PlannedColumn {
  name: string;
  field: FieldMetadata;
  /** The type that the catalog asks for, as the user spelt it. */
  override?: string;
  comment?: string;
}

/** One object's load, decided as far as it can be without looking at the target. */
export interface LoadPlan {
  object: CatalogObject;
  survey: Survey;
  name: TableName;
  /** Quoted and qualified. */
  table: string;
  columns: PlannedColumn[];
  /** Column names; empty when rows are not matched by key. */
  key: string[];
  /** Whether the source itself keeps the key from repeating. A unique index lets keys with a NULL repeat. */
  keyIsUnique: 'always' | 'unlessNull' | 'never';
  watermark?: { column: PlannedColumn; kind: WatermarkKind };
  /** The zone of the source's zoneless times. */
  timezone: string;
  /** Everything is read, and absent rows go unless the merge strategy is `append`. */
  full: boolean;
  condition?: string;
  /** Disabled fields that a file's condition needs. They go no further than the stage. */
  filterFields: FieldMetadata[];
  descendants: ObjectName[];
  /** The filter's parameters that have their value for this run alone. */
  givenParameters: string[];
  allowDeletes: boolean;
  dryRun: boolean;
  shape: Omit<LoadShape, 'columns'>;
}

export function planLoad(
  object: CatalogObject,
  survey: Survey,
  descendants: ObjectName[],
  parameters: FilterValues,
  request: LoadRequest,
): LoadPlan {
  const { source, where, mergeStrategy } = object;
  const live = survey.live.get(object.metadata);
  const columns = object.fields.filter((field) => field.enabled).map(planColumn);
  const excluded = object.fields.filter((field) => !field.enabled).map((field) => field.metadata);
  const denied = new Set(live?.denied?.fields);
  if (columns.some((column) => denied.has(column.field.name))) {
    throw new Failure(`Permission denied: connection "${source.connection}" may not read it. ${live?.denied?.remedy}`);
  }

  const chosen = parameters.chosenFor(object);
  const fieldNames = object.fields.map((field) => field.metadata.name);
  const key = mergeStrategy === 'append' ? [] : object.key.map(targetName);
  const timezone = unambiguousZone(source.timezone ?? survey.timezone);
  const marked = columns.find((column) => column.field.name === object.watermark?.field);
  const watermark = marked && object.watermark && { column: marked, kind: object.watermark.kind };
  return {
    object,
    survey,
    name: { schema: source.schema, table: object.table },
    table: qualifiedName(source.schema, object.table),
    columns,
    key,
    keyIsUnique: descendants.length > 0 || live?.hasChunks ? 'never' : uniqueness(object, columns),
    watermark,
    timezone,
    full: request.full === true || object.loadStrategy === 'full',
    condition: where && bindFilter(where, new Map([...parameters.builtIn, ...chosen]), fieldNames),
    filterFields: filterFields(object),
    descendants,
    givenParameters: parameters.givenFor(object),
    allowDeletes: request.allowDeletes ?? false,
    dryRun: request.dryRun ?? false,
    shape: {
      object: displayName('', object.metadata),
      database: survey.identity,
      server: survey.server,
      incarnation: live?.incarnation,
      definition: live?.definition,
      descendants: descendants.map((descendant) => displayName('', descendant)).sort(),
      filter: filterDigest(object),
      parameters: digest([...chosen].sort(([a], [b]) => (a < b ? -1 : 1))),
      options: digest(Object.entries(object.options).sort(([a], [b]) => (a < b ? -1 : 1))),
      excluded: excluded.map(({ name }) => name),
      excludedIds: excluded.map(({ id }) => id ?? null),
      mergeStrategy,
      key,
      conversionZone: columns.some(convertsZoneless) ? timezone : undefined,
      watermark: watermark && {
        field: watermark.column.name,
        kind: watermark.kind,
        timezone: watermark.kind === 'timestamp' || watermark.kind === 'date' ? timezone : undefined,
      },
    },
  };
}

export function filterDigest({ where, source }: CatalogObject): string {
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
  return fields.filter((field) => !field.enabled && used.has(field.metadata.name)).map((field) => field.metadata);
}

function planColumn({ metadata, type, businessName, description }: CatalogField): PlannedColumn {
  const comment = [businessName, description].filter(Boolean).join(': ') || metadata.comment;
  return { name: targetName(metadata.name), field: metadata, override: type, comment };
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
