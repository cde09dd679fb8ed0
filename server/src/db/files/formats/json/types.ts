/** Which types a key's values have shown, as bits, and the one that holds them all. */
import { TIMESTAMP, TIMESTAMPTZ } from '../../csv/column-types';
import { isBigint } from '../../csv/numbers';
import type { FileColumn } from '../format';
import { momentType } from './fit';
import type { Member } from './scanner';

const [BOOLEAN, BIGINT, NUMERIC, DATE, ZONELESS, ZONED, TEXT, NESTED] = [1, 2, 4, 8, 16, 32, 64, 128];

/** From the narrowest, each with all that it holds. */
const TYPES: [holds: number, type: string, targetType: string][] = [
  [BOOLEAN, 'boolean', 'boolean'],
  [BIGINT, 'number', 'bigint'],
  [BIGINT | NUMERIC, 'number', 'numeric'],
  [DATE, 'string', 'date'],
  [DATE | ZONELESS, 'string', TIMESTAMP],
  [ZONED, 'string', TIMESTAMPTZ],
  [DATE | ZONELESS | ZONED | TEXT, 'string', 'text'],
  [~NESTED, 'mixed', 'text'],
  [NESTED, 'nested', 'jsonb'],
];

export function withValue(seen: number, { kind, text }: Member): number {
  switch (kind) {
    case 'null':
      return seen;
    case 'boolean':
      return seen | BOOLEAN;
    case 'integer':
      return seen | (text.length < 19 || isBigint(text) ? BIGINT : NUMERIC);
    case 'fraction':
      return seen | NUMERIC;
    case 'nested':
      return seen | NESTED;
    case 'string': {
      const type = seen & TEXT ? undefined : momentType(text);
      return seen | (type === undefined ? TEXT : type === 'date' ? DATE : type === TIMESTAMP ? ZONELESS : ZONED);
    }
  }
}

export function typesOf(seen: number): Omit<FileColumn, 'name'> {
  if (seen === 0) return { type: 'null' };
  const [, type, targetType] = TYPES.find(([holds]) => (seen & ~holds) === 0) ?? [0, 'mixed', 'jsonb'];
  return { type, targetType };
}
