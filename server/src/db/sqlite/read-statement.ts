import { quoteNameIn, quoteTextIn } from '../../sql/quote';
import type { FieldMetadata } from '../common/metadata';
import { queryTable } from '../common/queries';
import type { KeySet, ReadRequest } from '../common/source';
import { LARGE_BYTES, SET_ASIDE } from './large-values';
import { TIME_TYPES } from './stored-types';
import { LONGEST_LINE, TOO_LARGE } from './values';

const quoted = (name: string): string => quoteNameIn('sqlite', name);

export function readStatement({
  object,
  query,
  fields,
  condition,
  watermark,
  keys,
  page,
  timezone,
  wantedTypes,
}: ReadRequest): string {
  const conditions = [
    condition,
    watermark?.from !== undefined && fromWatermark(watermark.field, watermark.from, timezone),
    watermark?.before !== undefined && `not ${fromWatermark(watermark.field, watermark.before, timezone)}`,
    keys && keysCondition(keys),
  ].filter(Boolean);
  const names = fields.map(({ name }) => name);
  const texts = new Set(fields.filter(({ targetType }) => targetType === 'text').map(({ name }) => name));
  const wanted = new Map(Object.entries(wantedTypes ?? {}).filter(([name]) => texts.has(name)));
  return [
    `select ${exactValues(names, wanted, page?.characters)} from ${queryTable({ object, query }, 'sqlite') ?? quoted(object.name)}`,
    conditions.length > 0 && `where ${conditions.join(' and ')}`,
    page && page.orderBy.length > 0 && `order by ${page.orderBy.map(quoted).join(', ')}`,
    page && `limit ${page.limit} offset ${page.offset}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/**
 * A text comes as bytes, since the driver cuts it at a NUL and hides bad encoding. A blob comes as PostgreSQL's hex,
 * unless it is among texts and `wantedTypes` has a type for its field; a large one is set aside. With `characters`, only
 * the start of a value comes.
 */
export function exactValues(names: string[], wantedTypes = new Map<string, string>(), characters?: number): string {
  const exact = (value: string, wanted: string | undefined): string => {
    const bytes = `cast(${value} as blob)`;
    // A character has up to four bytes. Of an empty blob, `substr` gives NULL.
    const start = characters === undefined ? bytes : `coalesce(substr(${bytes}, 1, ${4 * characters}), x'')`;
    const text = `iif(octet_length(${value}) > ${LONGEST_LINE}, '${TOO_LARGE}', ${start})`;
    const large = characters === undefined ? `when length(${value}) > ${LARGE_BYTES} then ${SET_ASIDE}(${value}) ` : '';
    const digits = `'\\x' || lower(hex(${characters === undefined ? value : start}))`;
    const hex = `case when length(${value}) > ${LONGEST_LINE / 2} then '${TOO_LARGE}' ${large}else ${digits} end`;
    const decoded = wanted === 'uuid' ? `iif(length(${value}) = 16, hex(${value}), ${text})` : text;
    const blob = wanted === undefined || wanted === 'bytea' ? hex : decoded;
    return `case typeof(${value}) when 'text' then ${text} when 'blob' then ${blob} else ${value} end`;
  };
  return names
    .map((name, index) => `${exact(quoted(name), wantedTypes.get(name))} as ${quoted(valueName(index))}`)
    .join(', ');
}

/** Unlike any field's name, which it would hide from ORDER BY. */
export function valueName(index: number): string {
  return `tidemark ${index}`;
}

/** Times are compared in whole seconds, as their texts don't sort: a `T` comes after a space. What is no time is read. */
function fromWatermark(field: FieldMetadata, from: string, timezone: string | undefined): string {
  const value = quoted(field.name);
  if (/^-?\d+$/.test(from)) return `(${value} >= ${from} or ${value} is null)`;
  const start = from.replace(/\.\d+/, '').replace(/(:\d\d[+-]\d\d)$/, '$1:00');
  // SQLite takes a time with no zone for UTC, which can make it most of a day too early.
  const margin = timezone !== undefined && field.targetType === TIME_TYPES.timestamptz ? ", '-1 day'" : '';
  const isLater = `unixepoch(${value}) >= unixepoch(${quoteTextIn('sqlite', start)}${margin})`;
  // It would also take a number, or a time of day alone, for some moment long ago.
  return `coalesce(${isLater} or typeof(${value}) <> 'text' or ${value} not glob '????-*', 1)`;
}

/** The values are those that a read gave: integers, or else texts as they are stored. */
function keysCondition({ fields, values, ignoresCase }: KeySet): string {
  const constant = ({ targetType }: FieldMetadata, value: string): string => {
    if (targetType === 'bytea') return `x'${value.slice(2).replace(/[^\da-f]/gi, '')}'`;
    const isNumber =
      ['bigint', 'numeric', 'double precision'].includes(targetType) && /^-?\d[\d.]*(e[+-]?\d+)?$/.test(value);
    // A read adds the zone to a time that has none.
    const stored = targetType === TIME_TYPES.timestamptz ? value.replace(/(?<=\d) [A-Za-z]\S+$/, '') : value;
    return isNumber ? value : quoteTextIn('sqlite', stored);
  };
  // A field with no declared type converts nothing that it is compared with.
  const compared = ({ name, type, targetType }: FieldMetadata): string =>
    targetType === 'text' && /^(any|blob)$/.test(type) ? `cast(${quoted(name)} as text)` : quoted(name);
  const rows = values.map((key) => `(${fields.map((field, part) => constant(field, key[part] ?? '')).join(', ')})`);
  return `(${fields.map((field) => `${compared(field)}${ignoresCase ? ' collate nocase' : ''}`).join(', ')}) in (values ${rows.join(', ')})`;
}
