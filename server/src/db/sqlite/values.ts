/** Turns what `exactValues` selects into PostgreSQL's text. */
import { TextDecoder } from 'node:util';
import type { SQLiteValue } from 'node-sqlite3-wasm';
import type { Value } from '../common/session';
import { LargeValue, type StoredValue } from './large-values';
import { TIME_TYPES, timeKind } from './stored-types';

const STRICT = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const LENIENT = new TextDecoder('utf-8', { ignoreBOM: true });

/** A mask takes a row as one string, and Node's end a little above this length. */
export const LONGEST_LINE = 536_000_000;
/** Is selected in place of a value that is longer than that. */
export const TOO_LARGE = '(too large)';
export const SIZE_LIMIT =
  `The row is larger than the ${LONGEST_LINE / 1e6} MB that can be read from SQLite, where a blob counts twice. ` +
  'Disable the field, or leave the row out with "where".';

/** Undefined for a text that PostgreSQL can't hold. */
export function exactValue(value: SQLiteValue): Value | undefined {
  if (value === TOO_LARGE) return undefined;
  if (!(value instanceof Uint8Array)) return shownValue(value);
  try {
    return value.includes(0) ? undefined : STRICT.decode(value);
  } catch {
    return undefined;
  }
}

/** Of a large value, the first `characters` are enough. */
export function shownValue(value: StoredValue, characters?: number): Value {
  if (value instanceof LargeValue) return value.text(characters).replaceAll('\0', '\u2400');
  if (value instanceof Uint8Array) return LENIENT.decode(value).replaceAll('\0', '\u2400');
  // A real is a double already, and prints as the shortest text that reads back as the same one.
  return value === null ? null : Object.is(value, -0) ? '-0' : String(value);
}

/** Why there is no exact value. */
export function flawOf(value: StoredValue): string {
  if (value === TOO_LARGE) return SIZE_LIMIT;
  const bytes = value instanceof LargeValue ? value.bytes : value;
  return bytes instanceof Uint8Array && bytes.includes(0)
    ? "The text holds a NUL character, which PostgreSQL can't store."
    : 'The text is not valid UTF-8.';
}

/** The text as input for the type; undefined where the target would refuse or alter it. */
export function asType(type: string, stored: SQLiteValue, text: string, zone: string): string | undefined {
  switch (type) {
    case 'text':
      return text;
    case 'bytea':
      return typeof stored === 'string' ? text : undefined;
    case 'bigint':
      return typeof stored === 'bigint' || Number.isSafeInteger(stored) ? text : undefined;
    case 'double precision':
      return typeof stored === 'number' ? text : undefined;
    case 'numeric':
      return typeof stored === 'number' || typeof stored === 'bigint' ? text : undefined;
    default:
      return asTime(type, text, zone);
  }
}

function asTime(type: string, text: string, zone: string): string | undefined {
  const kind = timeKind(text);
  if (kind === undefined) return undefined;
  if (type === TIME_TYPES.timestamptz) return kind === 'timestamptz' ? text : `${text} ${zone}`;
  return kind === 'date' || TIME_TYPES[kind] === type ? text : undefined;
}
