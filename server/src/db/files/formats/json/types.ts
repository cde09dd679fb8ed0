/** Which types a key's values have shown, as bits, and the one that holds them all. */
import { TIMESTAMP, TIMESTAMPTZ } from '../types';
import { isBigint } from '../csv/numbers';
import type { FileColumn } from '../format';
import { momentType } from '../fit';
import type { Member } from '../json-scanner';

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

export class KeyTypes {
  private seen = 0;
  private values = 0;
  private numbers = 0;
  private moments = 0;

  add(member: Member): void {
    if (member.kind === 'null') return;
    const bit = bitOf(member);
    this.seen |= bit;
    this.values++;
    if (bit & (BIGINT | NUMERIC)) this.numbers++;
    else if (bit & (DATE | ZONELESS | ZONED)) this.moments++;
  }

  column(): Omit<FileColumn, 'name'> {
    const { seen, values, numbers, moments } = this;
    if (seen === 0) return { type: 'null' };
    const [, type, targetType] = TYPES.find(([holds]) => (seen & ~holds) === 0) ?? [0, 'mixed', 'jsonb'];
    const dates = seen & (DATE | ZONELESS) ? 'dates' : 'instants';
    const mostly = numbers * 2 > values ? 'numbers' : moments * 2 > values ? dates : undefined;
    return { type, targetType, holds: { fractions: (seen & NUMERIC) !== 0, times: (seen & ZONELESS) !== 0, mostly } };
  }
}

function bitOf({ kind, text }: Member): number {
  if (kind === 'integer') return text.length < 19 || isBigint(text) ? BIGINT : NUMERIC;
  if (kind !== 'string') return kind === 'fraction' ? NUMERIC : kind === 'boolean' ? BOOLEAN : NESTED;
  const type = momentType(text);
  return type === undefined ? TEXT : type === 'date' ? DATE : type === TIMESTAMP ? ZONELESS : ZONED;
}
