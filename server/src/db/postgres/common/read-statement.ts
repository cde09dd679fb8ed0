import { qualifiedName, quoteName, quoteText } from '../../../sql/quote';
import { bitmapStatement } from '../../common/bitmaps';
import { checksumStatement } from '../../common/checksums';
import { isCitext, type FieldMetadata, type ObjectName } from '../../common/metadata';
import { queryTable } from '../../common/queries';
import type { ReadRequest } from '../../common/source';
import { orderedType } from './binary-values';
import { checksumOf } from './checksums';

export function tableOf(object: ObjectName): string {
  return qualifiedName(object.schema, object.name);
}

/** What to read from. A partitioned table has no rows of its own, so `only` would read it as empty. */
function relationOf(request: ReadRequest, partitioned: boolean): string {
  const { object, descendants } = request;
  const whole = partitioned || descendants.length > 0 || object.kind !== 'table';
  return queryTable(request, 'postgres') ?? `${whole ? '' : 'only '}${tableOf(object)}`;
}

/** What follows the select list. */
export function fromClause(request: ReadRequest, partitioned: boolean): string {
  const { checksums, writtenSince } = request;
  const since = checksums?.list && 'writtenSince' in checksums.list ? checksums.list.writtenSince : writtenSince;
  const conditions = [
    inheritanceCondition(request),
    request.condition,
    ...watermarkConditions(request),
    keysCondition(request),
    since !== undefined && isWrittenSince(since),
  ].filter(Boolean);
  const where = conditions.length > 0 ? `\nwhere ${conditions.join('\n  and ')}` : '';
  return `\nfrom ${relationOf(request, partitioned)}${where}`;
}

export function readStatement(request: ReadRequest, partitioned: boolean): string {
  const from = fromClause(request, partitioned);
  const { fields, object, page, checksums } = request;
  if (request.bitmap && fields[0]) return bitmapStatement('postgres', selected(fields[0]), from);
  if (checksums) {
    const names = fields.map((_, index) => `field_${index}`);
    const values = fields.map((field, index) => `${selected(field)} as ${names[index]}`);
    const checksum = checksumOf(checksums.of.map((field) => ({ value: selected(field), type: field.targetType })));
    const rows = `select ${[...values, `${checksum} as checksum`].join(', ')}${from} offset 0`;
    return checksumStatement(rows, names, checksums);
  }
  if (!page) return `select ${fields.map(selected).join(', ')}${from}`;
  const values = fields.map((field) => `pg_catalog.left(${selected(field)}::text, ${page.characters})`);
  return `select ${values.join(', ')}${from}${orderBy(object, page.orderBy)}\nlimit ${page.limit} offset ${page.offset}`;
}

export function orderBy(object: ObjectName, fields: string[]): string {
  // Qualified, as a bare name could be taken for one of the selected values.
  const keys = fields.map((name) => `${tableOf(object)}.${quoteName(name)}`);
  return keys.length > 0 ? `\norder by ${keys.join(', ')}` : '';
}

function selected({ name, type, targetType }: FieldMetadata): string {
  return type === targetType ? quoteName(name) : `${quoteName(name)}::${targetType}`;
}

// Reading through the parent, not a union of its children, needs a privilege on the parent alone.
function inheritanceCondition({ object, descendants }: ReadRequest): string | undefined {
  if (descendants.length === 0) return undefined;
  return `tableoid in (${[object, ...descendants].map((table) => `${quoteText(tableOf(table))}::regclass`).join(', ')})`;
}

// The literal has no cast: one to `timestamp(0)` could round it up, past rows that are due.
function watermarkConditions({ watermark }: ReadRequest): (string | false)[] {
  if (!watermark) return [];
  const { from, before } = watermark;
  const field = quoteName(watermark.field.name);
  return [
    from !== undefined && `(${field} >= ${quoteText(from)} or ${field} is null)`,
    before !== undefined && `${field} < ${quoteText(before)}`,
  ];
}

/** A list in an array is parsed many times faster than one of rows. */
export function keysCondition({ keys, descendants = [] }: Partial<ReadRequest>): string | undefined {
  if (!keys) return undefined;
  const compared = keys.fields.map((field) => {
    if (isCitext(field)) return { value: quoteName(field.name), type: field.type };
    // The key may come from a wider field, so it is neither cut nor out of range.
    const type = /^(smallint|integer)$/.test(field.targetType) ? 'bigint' : field.targetType.replace(/\(.*\)/, '');
    return { value: selected(field), type: { character: 'bpchar', bit: 'varbit' }[type] ?? type };
  });
  const arrays = compared.map(({ type }, part) => {
    const items = keys.values.map((key) => `"${key[part]?.replace(/["\\]/g, '\\$&')}"`);
    return `${quoteText(`{${items.join()}}`)}::${type.endsWith('[]') ? 'text' : type}[]`;
  });
  // An index takes a whole array in its own order, in half the time of a join. Without one, each row would search the array.
  const [only] = keys.fields.length === 1 && keys.areIndexed && descendants.length === 0 ? keys.fields : [];
  if (only && only.type === only.targetType && orderedType(only.type)) return `${selected(only)} = any (${arrays[0]})`;
  const lists = arrays.map((array) => `pg_catalog.unnest(${array})`);
  const values = compared.map(({ value, type }) => (type.endsWith('[]') ? `${value}::text` : value));
  const folded = (sql: string, part: number): string =>
    keys.ignoresCase && /^(text|character varying)$/.test(compared[part]?.type ?? '')
      ? `pg_catalog.lower(${sql})`
      : sql;
  return `(${values.map(folded).join(', ')}) in (select ${lists.map(folded).join(', ')})`;
}

/**
 * The condition that a transaction at or after `horizon` wrote the row. Freezing leaves a row's id as it is, so one from
 * before the ids wrapped around can pass too, which only has it read again.
 */
export function isWrittenSince(horizon: string): string {
  const age = (id: string): string => `(select pg_catalog.age(${id}::pg_catalog.xid))`;
  const next = 'pg_catalog.pg_snapshot_xmax(pg_catalog.pg_current_snapshot())';
  const row = 'pg_catalog.age(xmin)';
  return `(${row} <= ${age(`${quoteText(horizon)}::pg_catalog.xid8`)} and ${row} >= ${age(next)})`;
}
