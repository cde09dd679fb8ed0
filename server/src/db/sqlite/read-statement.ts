import type { FieldMetadata } from '../../catalog/metadata';
import { quoteNameIn, quoteTextIn } from '../../sql/quote';
import type { KeySet, ReadRequest } from '../source';

const quoted = (name: string): string => quoteNameIn('sqlite', name);

export function readStatement({ object, fields, condition, watermark, keys, page }: ReadRequest): string {
  const conditions = [
    condition,
    watermark?.from !== undefined && fromWatermark(watermark.field, watermark.from),
    watermark?.before !== undefined && `not ${fromWatermark(watermark.field, watermark.before)}`,
    keys && keysCondition(keys),
  ].filter(Boolean);
  return [
    `select ${exactValues(fields.map(({ name }) => name))} from ${quoted(object.name)}`,
    conditions.length > 0 && `where ${conditions.join(' and ')}`,
    page && page.orderBy.length > 0 && `order by ${page.orderBy.map(quoted).join(', ')}`,
    page && `limit ${page.limit} offset ${page.offset}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A text comes as bytes, since the driver cuts it at a NUL and hides bad encoding. A blob comes as PostgreSQL's hex. */
export function exactValues(names: string[]): string {
  const exact = (value: string): string =>
    `case typeof(${value}) when 'text' then cast(${value} as blob) when 'blob' then '\\x' || lower(hex(${value})) else ${value} end`;
  return names.map((name, index) => `${exact(quoted(name))} as ${quoted(valueName(index))}`).join(', ');
}

/** Unlike any field's name, which it would hide from ORDER BY. */
export function valueName(index: number): string {
  return `tidemark ${index}`;
}

/** Times are compared in whole seconds, as their texts don't sort: a `T` comes after a space. What is no time is read. */
function fromWatermark(field: FieldMetadata, from: string): string {
  const value = quoted(field.name);
  if (/^-?\d+$/.test(from)) return `(${value} >= ${from} or ${value} is null)`;
  const start = from.replace(/\.\d+/, '').replace(/(:\d\d[+-]\d\d)$/, '$1:00');
  return `coalesce(unixepoch(${value}) >= unixepoch(${quoteTextIn('sqlite', start)}), 1)`;
}

/** For integers alone, as no other value is sure to be stored the way that PostgreSQL spells it. */
function keysCondition({ fields, values }: KeySet): string {
  const rows = values.map((key) => `(${key.map((value) => BigInt(value)).join(', ')})`);
  return `(${fields.map(({ name }) => quoted(name)).join(', ')}) in (values ${rows.join(', ')})`;
}
