/** The marker that a CDC tool writes in place of a large value that did not change, as SQL. */
import { createHash } from 'node:crypto';
import { REPLICATION_DEFAULTS } from '../../../catalog/schema/replication-schema';
import { quoteText } from '../../../sql/quote';
import { columnOf } from '../../target/columns';
import { isNumber, isText, typeParts } from '../../target/types';
import { identityColumns, type Definition, type RecordColumn } from './definition';

/** More than the stored form of a marker adds to its text. */
const OVERHEAD_BYTES = 64;
/** As in an array of numbers. */
const MOST_BYTES_A_CHARACTER = 4;

/** The columns in which a record can carry the marker. */
export function markableColumns(definition: Definition): RecordColumn[] {
  const identifying = identityColumns(definition);
  return definition.columns.filter(
    (column) => !identifying.includes(column) && spellings(column, definition.unchangedValue).length > 0,
  );
}

/** NULL for a NULL. */
export function isMarker({ unchangedValue }: Definition, column: RecordColumn, alias: string): string {
  const value = columnOf(alias, column);
  const texts = spellings(column, unchangedValue);
  const listed = texts.map(quoteText).join(', ');
  const asText = `${value}::text collate "C" in (${listed})`;
  if (isText(column.type) && !typeParts(column.type).array) return `(${asText})`;
  const test = ['jsonb', 'bytea'].includes(column.type) ? `${value} in (${listed})` : asText;
  // Other types would have to be fetched whole, however large they are.
  const longest = Math.max(...texts.map((text) => Buffer.byteLength(text))) * MOST_BYTES_A_CHARACTER;
  return `(pg_column_size(${value}) <= ${longest + OVERHEAD_BYTES} and ${test})`;
}

/** Whether the record carries the marker anywhere. Never NULL. */
export function isPartial(definition: Definition, alias: string): string {
  const tests = markableColumns(definition).map((column) => isMarker(definition, column, alias));
  return `((${tests.join(' or ') || 'false'}) is true)`;
}

/** The marker in a column of this type, as PostgreSQL writes that type. */
function spellings({ type }: RecordColumn, marker: string): string[] {
  const { base, array, modifiers } = typeParts(type);
  const name = base.split('.').at(-1);
  const quoted = JSON.stringify(marker);
  const bytes = Buffer.from(marker);
  const hex = `\\x${bytes.toString('hex')}`;
  const inArray = (text: string): string[] => [`{${text}}`, `{${JSON.stringify(text)}}`];
  if (isText(type) || name === 'citext' || name === 'xml') {
    if ((modifiers[0] ?? Infinity) < [...marker].length) return [];
    // Debezium's JSON has bytes in Base64, which a sink may leave as it is.
    const encoded = marker === REPLICATION_DEFAULTS.unchangedValue ? [bytes.toString('base64')] : [];
    return array ? inArray(marker) : [marker, ...encoded];
  }
  if (name === 'bytea') return array ? inArray(hex) : [hex];
  if (name === 'json' || name === 'jsonb') {
    return array ? inArray(quoted) : [quoted, `[${quoted}]`, `{${quoted}: ${quoted}}`, `{${quoted}:${quoted}}`];
  }
  if (array && isNumber(base)) return [`{${[...new Int8Array(bytes)].join(',')}}`];
  if (array && name === 'uuid') return [`{${nameBasedUuid(bytes)}}`];
  return name === 'hstore' && !array ? [`${quoted}=>${quoted}`] : [];
}

/** Version 3, with no namespace, as Java makes it. */
function nameBasedUuid(bytes: Buffer): string {
  const digest = createHash('md5').update(bytes).digest();
  digest.writeUInt8((digest.readUInt8(6) & 0x0f) | 0x30, 6);
  digest.writeUInt8((digest.readUInt8(8) & 0x3f) | 0x80, 8);
  return digest.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
