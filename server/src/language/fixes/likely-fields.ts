/** Which fields would serve as an object's watermark or key, the likeliest first. */
import { hides } from '../../catalog/model/masks';
import type { CatalogField, CatalogObject } from '../../catalog/model/model';
import { watermarkKind } from '../../catalog/model/strategies';
import type { FieldMetadata } from '../../db/common/metadata';
import { identifierOf, isBusinessValue, stampOf } from './field-names';

/** What a field seems to follow: each change of its row, the row's arrival, or the order of arrivals. */
export type WatermarkRole = 'changed' | 'added' | 'sequence';

const ROLE_SCORES = { changed: 48, added: 32, sequence: 2 };
const KIND_SCORES = { timestamptz: 8, timestamp: 8, date: 4, integer: 0 };

/** Every enabled field of a type that a watermark can have, for a list from which the user may take any. */
export function likelyWatermarks(object: CatalogObject): FieldMetadata[] {
  const score = (field: CatalogField): number => {
    const role = watermarkRole(object, field);
    const byRole = role ? ROLE_SCORES[role] : -16 * Number(isNeverWatermark(object, field));
    return byRole + KIND_SCORES[watermarkKind(field.metadata) ?? 'integer'] + Number(!field.metadata.nullable);
  };
  return object.fields
    .filter(({ enabled, metadata }) => enabled && watermarkKind(metadata))
    .map((field) => ({ field: field.metadata, score: score(field) }))
    .sort((a, b) => b.score - a.score)
    .map(({ field }) => field);
}

/** The only ones to propose. A rising id shows no update, so it counts only where rows are never changed. */
export function plausibleWatermarks(
  object: CatalogObject,
  onlyGrows = object.mergeStrategy === 'append',
): { field: FieldMetadata; role: WatermarkRole }[] {
  const roles = new Map(object.fields.map((field) => [field.metadata, watermarkRole(object, field)]));
  return likelyWatermarks(object).flatMap((field) => {
    const role = roles.get(field);
    return role && (onlyGrows || role !== 'sequence') ? { field, role } : [];
  });
}

/** Whatever the source does to it. */
export function isNeverWatermark(object: CatalogObject, { metadata, enabled, mask }: CatalogField): boolean {
  if (!enabled || hides(mask) || !watermarkKind(metadata)) return true;
  if (isReference(object, metadata)) return true;
  return !stampOf(metadata.name, object.metadata.name) && isBusinessValue(metadata.name);
}

function watermarkRole(object: CatalogObject, field: CatalogField): WatermarkRole | undefined {
  if (isNeverWatermark(object, field)) return undefined;
  const { name } = field.metadata;
  const stamp = stampOf(name, object.metadata.name);
  if (watermarkKind(field.metadata) !== 'integer') return stamp?.role;
  if (stamp?.fitsInteger) return stamp.role;
  const { primaryKey = [] } = object.metadata;
  const identifier = identifierOf(name, object.metadata.name);
  const isKey = primaryKey.length === 1 && primaryKey[0] === name;
  return identifier === 'own' || (identifier && isKey) ? 'sequence' : undefined;
}

/** The plausible keys, then any field that is named like an identifier, which a table of versions can be keyed by. */
export function likelyKeys(object: CatalogObject): string[][] {
  return distinct([...plausibleKeys(object), ...identifiers(object).map(({ name }) => [name])]);
}

/** The source's own keys, then the fields that seem to identify a row. Each has enabled fields only. */
export function plausibleKeys(object: CatalogObject): string[][] {
  const { primaryKey = [], uniqueKeys = [], name: table } = object.metadata;
  const fields = new Map(enabledFields(object).map((field) => [field.name, field]));
  const nullable = (key: string[]): number => Number(key.some((part) => fields.get(part)?.nullable));
  const named = identifiers(object);
  const own = named.filter((field) => identifierOf(field.name, table) === 'own');
  // By custom a key comes first: one field, or the two of a table that links others or numbers their lines.
  const [first, second] = object.metadata.fields.slice(0, 2).map((field) => named.find((it) => it === field));
  const isPair = first && second && !own.includes(first) && !(own.includes(second) && /id$/i.test(second.name));
  const leading = isPair ? [[first, second]] : [];
  if (own.length === 0 && first && !isReference(object, first)) leading.unshift([first]);
  const keys = [
    primaryKey,
    ...uniqueKeys.toSorted((a, b) => nullable(a) - nullable(b)),
    ...[...own.map((field) => [field]), ...leading].map((key) => key.map(({ name }) => name)),
  ];
  return distinct(keys.filter((key) => key.length > 0 && key.every((part) => fields.has(part))));
}

/** Types whose values are equal just when their texts are. */
const IDENTIFYING_TYPE = /^(?:smallint|integer|bigint|numeric\(\d+,0\)|uuid|text|character(?: varying)?(?:\(\d+\))?)$/;

function identifiers(object: CatalogObject): FieldMetadata[] {
  return enabledFields(object)
    .filter(({ name, targetType }) => IDENTIFYING_TYPE.test(targetType) && identifierOf(name, object.metadata.name))
    .sort((a, b) => Number(a.nullable) - Number(b.nullable));
}

function isReference({ references }: CatalogObject, { name }: FieldMetadata): boolean {
  return references.some(({ fields }) => fields.includes(name));
}

function enabledFields({ fields }: CatalogObject): FieldMetadata[] {
  return fields.filter(({ enabled }) => enabled).map(({ metadata }) => metadata);
}

function distinct(keys: string[][]): string[][] {
  return [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];
}
