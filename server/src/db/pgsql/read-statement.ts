import type { FieldMetadata, ObjectName } from '../../catalog/metadata';
import { qualifiedName, quoteName, quoteText } from '../../sql/quote';
import type { ReadRequest } from '../source';

export function tableOf(object: ObjectName): string {
  return qualifiedName(object.schema, object.name);
}

/** What to read from. A partitioned table has no rows of its own, so `only` would read it as empty. */
function relationOf({ object, descendants }: ReadRequest, partitioned: boolean): string {
  const whole = partitioned || descendants.length > 0 || object.kind !== 'table';
  return `${whole ? '' : 'only '}${tableOf(object)}`;
}

export function readStatement(request: ReadRequest, partitioned: boolean): string {
  const conditions = [inheritanceCondition(request), request.condition, watermarkCondition(request)].filter(Boolean);
  const where = conditions.length > 0 ? `\nwhere ${conditions.join('\n  and ')}` : '';
  const from = `\nfrom ${relationOf(request, partitioned)}${where}`;
  const { fields, object, page } = request;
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
function watermarkCondition({ watermark }: ReadRequest): string | undefined {
  if (watermark?.from === undefined) return undefined;
  const field = quoteName(watermark.field.name);
  return `(${field} >= ${quoteText(watermark.from)} or ${field} is null)`;
}
