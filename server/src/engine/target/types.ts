/** A type as `format_type` spells it, taken apart: `timestamp(3) with time zone[]`. */
export interface TypeParts {
  /** Without modifiers and brackets. */
  base: string;
  modifiers: number[];
  array: boolean;
}

export const TIMESTAMP = 'timestamp without time zone';
export const TIMESTAMPTZ = 'timestamp with time zone';

/** The decimal digits that each integer type can need. */
export const INTEGER_DIGITS: ReadonlyMap<string, number> = new Map([
  ['smallint', 5],
  ['integer', 10],
  ['bigint', 19],
]);

const FLOATS = new Set(['real', 'double precision']);
const TEXTS = new Set(['text', 'character varying', 'character', 'bpchar', 'name']);
const UNSORTABLE = new Set(
  'json jsonpath xml point line lseg box path polygon circle xid cid txid_snapshot pg_snapshot refcursor'.split(' '),
);

export function typeParts(type: string): TypeParts {
  const modifiers = /\(([^)]*)\)/.exec(type)?.[1]?.split(',').map(Number) ?? [];
  return { base: type.replace(/\([^)]*\)|\[\]$/g, ''), modifiers, array: type.endsWith('[]') };
}

/** The type without its length or precision. A bare `character` or `bit` would mean a length of one. */
export function unconstrained(type: string): string {
  const { base, array } = typeParts(type);
  const open = base === 'character' ? 'bpchar' : base === 'bit' ? 'bit varying' : base;
  return array ? `${open}[]` : open;
}

export function isFloat(type: string): boolean {
  return FLOATS.has(typeParts(type).base);
}

export function isNumber(type: string): boolean {
  const { base } = typeParts(type);
  return base === 'numeric' || INTEGER_DIGITS.has(base) || FLOATS.has(base);
}

export function isText(type: string): boolean {
  return TEXTS.has(typeParts(type).base);
}

export function isSortable(type: string): boolean {
  return !UNSORTABLE.has(typeParts(type).base);
}

/** `value` in a form that can be compared, grouped and indexed, which a type such as `json` cannot. */
export function comparable(value: string, type: string): string {
  return isSortable(type) ? value : `(${value}::text)`;
}

export function isTime(type: string): boolean {
  const { base, array } = typeParts(type);
  return !array && [TIMESTAMP, TIMESTAMPTZ, 'date'].includes(base);
}
