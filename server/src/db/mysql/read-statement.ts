import { bitmapStatement } from '../common/bitmaps';
import { quoteTextIn } from '../../sql/quote';
import { checksumStatement } from '../common/checksums';
import { hintComment } from '../common/hints';
import type { FieldMetadata } from '../common/metadata';
import { queryTable } from '../common/queries';
import type { Value } from '../common/session';
import type { ReadRequest } from '../common/source';
import { checksumOf } from './checksums';
import { quoteName } from './quote';
import { isTemporal, mappingOf } from './types';

export interface ReadFacts {
  /** The session's zone is UTC. */
  inUtc: boolean;
  /** By field name. */
  charsets: Map<string, Value>;
  collations: Map<string, Value>;
  /** The watermark's field holds dates that PostgreSQL has no value for, other than wholly zero ones. */
  oddWatermarks: boolean;
}

/** A limit keeps a subquery from being merged into the query around it. */
const ALL_ROWS = '18446744073709551615';
/** Each of their characters is in Unicode. */
const LOSSLESS = /^(utf|ucs2|latin1$|binary$)/;
/** How much of a text with no Unicode form is kept with its reject. */
const REJECTED_CHARACTERS = 10_000;

export function readStatement(request: ReadRequest, facts: ReadFacts): string {
  const { fields, object, page, checksums } = request;
  const table = quoteName(object.name);
  const conditions = [request.condition, ...watermarkConditions(request, facts), keysCondition(request, facts)].filter(
    Boolean,
  );
  const from = `\nfrom ${queryTable(request, 'mysql') ?? table}${conditions.length > 0 ? `\nwhere ${conditions.join('\n  and ')}` : ''}`;
  if (request.bitmap && fields[0]) return bitmapStatement('mysql', selected(fields[0], facts), from);
  if (checksums) {
    const names = fields.map((_, index) => `field_${index}`);
    const values = fields.map((field, index) => `${selected(field, facts)} as ${names[index]}`);
    const checksum = checksumOf(checksums.of.map((field) => ({ ...field, value: valueOf(field, facts) })));
    const rows = `select ${[...values, `${checksum} as checksum`].join(', ')}${from} limit ${ALL_ROWS}`;
    return checksumStatement(rows, names, checksums);
  }
  if (!page)
    return `select ${hintComment(request.hints)}${fields.map((field) => selected(field, facts)).join(', ')}${from}`;
  const keys = page.orderBy.map((name) => `${table}.${quoteName(name)}`);
  const order = keys.length > 0 ? `\norder by ${keys.join(', ')}` : '';
  const values = fields.map((field) => shown(field, facts, page.characters));
  return `select ${values.join(', ')}${from}${order}\nlimit ${page.limit} offset ${page.offset}`;
}

function selected({ name, type }: FieldMetadata, { inUtc, charsets }: ReadFacts): string {
  const { form, select } = mappingOf(type);
  const column = quoteName(name);
  if (form === 'instant' && !inUtc) return `if(${column} + 0 = 0, '0000-00-00', ${utcTime(column)})`;
  if (form === 'text' && !LOSSLESS.test(charsets.get(name) ?? 'utf8')) return markedIfLossy(column);
  return select?.(column) ?? column;
}

/** The value to compare and compute with, where `selected` gives the bytes to send. */
function valueOf(field: FieldMetadata, facts: ReadFacts): string {
  return mappingOf(field.type).form === 'text' ? quoteName(field.name) : selected(field, facts);
}

function shown(field: FieldMetadata, facts: ReadFacts, characters: number): string {
  const { form } = mappingOf(field.type);
  const column = quoteName(field.name);
  const bytes = field.type.endsWith('blob') ? column : `cast(${column} as binary)`;
  if (form === 'binary') return `left(${bytes}, ${Math.ceil(characters / 2)})`;
  return form === 'text' ? `left(${column}, ${characters})` : selected(field, facts);
}

/** Not by way of the session's wall-clock time, which is ambiguous in an hour that daylight saving repeats. */
function utcTime(column: string): string {
  return `cast('1970-01-01' as datetime(6)) + interval unix_timestamp(${column}) second`;
}

/**
 * The server turns a character that Unicode lacks into `?`. Such a value gets a byte that no UTF-8 text has. A sound
 * one passes through neither CONCAT nor CAST, which give NULL beyond `max_allowed_packet`.
 */
function markedIfLossy(column: string): string {
  const converted = `convert(${column} using utf8mb4)`;
  const lengths = [column, converted].map((text) => `char_length(replace(${text}, '?', ''))`);
  const marked = `concat(x'ff', cast(left(${converted}, ${REJECTED_CHARACTERS}) as binary))`;
  return `if(${lengths.join(' = ')}, ${converted}, ${marked})`;
}

/** True for a date with a zero month or day, or a day that its month lacks. No index can seek these. */
export function isOddDate(column: string): string {
  const [day, lastDay] = [`dayofmonth(${column})`, `dayofmonth(last_day(concat(left(${column}, 8), '01')))`];
  return `(${column} >= '0001-01-01' and (month(${column}) = 0 or ${day} = 0 or ${day} > 28 and ${day} > ${lastDay}))`;
}

function keysCondition({ keys }: ReadRequest, facts: ReadFacts): string | undefined {
  if (!keys) return undefined;
  const spelt = (field: FieldMetadata, value = ''): string =>
    keys.fields.length > 1 ? inOwnCharset(field, constant(field, value), facts) : constant(field, value);
  const rows = keys.values.map((key) => `(${keys.fields.map((field, part) => spelt(field, key[part])).join(', ')})`);
  return `(${keys.fields.map((field) => sought(field, facts)).join(', ')}) in (${rows.join(', ')})`;
}

/** In a list of rows MariaDB compares a text's bytes as they are, without converting them to the column's. */
function inOwnCharset({ name }: FieldMetadata, text: string, { charsets, collations }: ReadFacts): string {
  const [charset, collation] = [charsets.get(name), collations.get(name)];
  if (!charset || !collation || /^(utf8mb4|binary)$/.test(charset)) return text;
  return `convert(${text} using ${charset}) collate ${collation}`;
}

/** The bare column where that is as exact, since no index serves an expression. */
function sought(field: FieldMetadata, facts: ReadFacts): string {
  return /^(bit|year(?!\(2))|^(\w*int|decimal).*zerofill$/.test(field.type)
    ? quoteName(field.name)
    : valueOf(field, facts);
}

/** A number in quotes would be compared as a float. */
function constant({ type }: FieldMetadata, value: string): string {
  const { form, targetType } = mappingOf(type);
  if (type.startsWith('bit') && /^[01]+$/.test(value)) return String(BigInt(`0b${value}`));
  // PostgreSQL prints the fewest digits that tell one `real` from the next, and the server compares doubles.
  if (targetType === 'real' && Number.isFinite(Number(value))) return Math.fround(Number(value)).toExponential();
  if (form === 'plain' && /^-?\d+(\.\d+)?$/.test(value)) return value;
  if (form === 'binary') return `X'${value.slice(2).replace(/[^\da-f]/gi, '')}'`;
  if (isTemporal(form)) return `cast(${quoteTextIn('mysql', value.replace(/\+00$/, ''))} as datetime(6))`;
  return quoteTextIn('mysql', value);
}

function watermarkConditions({ watermark }: ReadRequest, facts: ReadFacts): (string | undefined)[] {
  if (!watermark) return [];
  const { field, from, before } = watermark;
  return [
    from === undefined ? undefined : fromWatermark(field, from, facts),
    before === undefined ? undefined : `(not ${fromWatermark(field, before, facts) ?? 'true'})`,
  ];
}

function fromWatermark(field: FieldMetadata, from: string, facts: ReadFacts): string | undefined {
  const column = quoteName(field.name);
  const { form, select } = mappingOf(field.type);
  if (!isTemporal(form)) {
    // A YEAR would take a number under 100 for a year with its century left out.
    const value = field.type.startsWith('year') ? select?.(column) : column;
    return `(${value} >= ${BigInt(from)} or ${column} is null)`;
  }
  const time = /^(\d{4}-\d\d-\d\d(?: [\d:.]+)?)(?:\+00)?$/.exec(from)?.[1];
  // A start that MySQL cannot spell, such as one BC, holds no row back.
  if (time === undefined || (form === 'instant' && time < '1970-01-03')) return undefined;
  const due =
    form === 'instant' && !facts.inUtc
      ? `${column} >= '${time}' - interval 1 day and ${utcTime(column)} >= '${time}'`
      : `${column} >= '${time}'`;
  const zero = form === 'instant' ? `${column} = '0000-00-00 00:00:00'` : `${column} < '0001-01-01'`;
  return `(${[due, `${column} is null`, zero, ...(facts.oddWatermarks ? [isOddDate(column)] : [])].join(' or ')})`;
}
