/** PostgreSQL's types, as far as files are concerned. */
export const TIMESTAMP = 'timestamp without time zone';
export const TIMESTAMPTZ = 'timestamp with time zone';
export const TIME = 'time without time zone';

export type Family = 'number' | 'date' | 'boolean' | 'text';

/** In each list, a type holds every value of those before it. */
const WIDENINGS = [
  ['smallint', 'integer', 'bigint'],
  ['date', TIMESTAMP],
  [TIME, 'interval'],
];
const SHORT_NAMES: Record<string, string> = { [TIMESTAMP]: 'timestamp', [TIMESTAMPTZ]: 'timestamptz', [TIME]: 'time' };

/** Takes a type in any of its spellings. */
export function familyOf(type: string): Family {
  if (/\[|\barray\b/i.test(type)) return 'text';
  if (/^(?:smallint|integer|bigint|int[248]?|numeric|decimal|real|double precision|float[48]?)\b/i.test(type))
    return 'number';
  if (/^(?:date|timestamp|timestamptz)\b/i.test(type)) return 'date';
  return /^bool(?:ean)?$/i.test(type) ? 'boolean' : 'text';
}

/** For a field whose type differs from one file of a set to another. */
export function commonType(types: string[]): string | undefined {
  const distinct = [...new Set(types)];
  if (distinct.length <= 1) return types[0];
  const bare = distinct.map((type) => type.replace(/^(time\w*)\(\d\)/, '$1'));
  if (new Set(bare).size === 1) return bare[0];
  const widening = WIDENINGS.find((list) => bare.every((type) => list.includes(type)));
  if (widening) return widening.findLast((type) => bare.includes(type));
  return distinct.every((type) => familyOf(type) === 'number') ? 'numeric' : 'text';
}

export function shortName(type: string): string {
  return SHORT_NAMES[type] ?? type;
}
