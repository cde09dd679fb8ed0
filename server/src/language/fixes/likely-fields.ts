/** Which fields would serve as an object's watermark or key, the likeliest first. */
import type { CatalogObject } from '../../catalog/model/model';
import { watermarkKind } from '../../catalog/model/strategies';
import type { FieldMetadata } from '../../db/common/metadata';

const CHANGED = /updat|modif|chang|edited|version|revision/i;
const ADDED = /creat|insert|added|logged/i;
const IDENTIFIER = /(?:^|[_ ])(?:id|key|code|no|number|uuid|guid)$/i;

/** Every enabled field of a type that a watermark can have. */
export function likelyWatermarks(object: CatalogObject): FieldMetadata[] {
  const usable = enabledFields(object).filter((field) => watermarkKind(field));
  return usable.sort((a, b) => watermarkScore(b) - watermarkScore(a));
}

/** The source's own keys, then fields that are named like one. Each has enabled fields only. */
export function likelyKeys(object: CatalogObject): string[][] {
  const { primaryKey = [], uniqueKeys = [], name } = object.metadata;
  const fields = new Map(enabledFields(object).map((field) => [field.name, field]));
  const nullable = (key: string[]): number => Number(key.some((part) => fields.get(part)?.nullable));
  const named = [...fields.values()]
    .filter((field) => IDENTIFIER.test(field.name) || /[a-z]I[dD]$/.test(field.name))
    .sort((a, b) => keyScore(b, name) - keyScore(a, name));
  const keys = [
    primaryKey,
    ...uniqueKeys.toSorted((a, b) => nullable(a) - nullable(b)),
    ...named.map((field) => [field.name]),
  ];
  const usable = keys.filter((key) => key.length > 0 && key.every((part) => fields.has(part)));
  return [...new Map(usable.map((key) => [JSON.stringify(key), key])).values()];
}

function enabledFields({ fields }: CatalogObject): FieldMetadata[] {
  return fields.filter(({ enabled }) => enabled).map(({ metadata }) => metadata);
}

function watermarkScore(field: FieldMetadata): number {
  const byName = CHANGED.test(field.name) ? 16 : Number(ADDED.test(field.name)) * 2;
  const byKind = { timestamptz: 8, timestamp: 8, date: 4, integer: 0 }[watermarkKind(field) ?? 'integer'];
  return byName + byKind + Number(!field.nullable);
}

/** `id` and `order_id` identify a row of `orders`, where `customer_id` only points at another table. */
function keyScore({ name, nullable }: FieldMetadata, table: string): number {
  const stem = name.replace(/[_ ]?(?:id|key|code|no|number|uuid|guid)$/i, '').toLowerCase();
  return Number(table.toLowerCase().startsWith(stem)) * 2 + Number(!nullable);
}
