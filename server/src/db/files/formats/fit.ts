/** Whether a value arrives unchanged in a column of a type that is not its own. PostgreSQL would round it silently. */
import type { FileRow } from './format';
import { TIMESTAMP, TIMESTAMPTZ } from './types';

export interface Fit {
  test(text: string): boolean;
  /** Completes "... is not". */
  expected: string;
}

const MOMENT =
  /^(?!0000)\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6}0{0,3})?)?(?:Z|[-+](?:0\d|1[0-5])(?::?[0-5]\d)?)?)?$/;
const ZONE = /(?:Z|:\d\d(?:\.\d+)?[-+][\d:]+)$/;
const NUMBER = /^(?:-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|NaN|-?Infinity)$/;
const INTEGER_BITS: Record<string, number> = { smallint: 16, integer: 32, bigint: 64 };

/** The type of an ISO 8601 date or time that PostgreSQL holds to the last digit. */
export function momentType(text: string): string | undefined {
  if (!MOMENT.test(text)) return undefined;
  if (text[8] === '3' || (text[8] === '2' && text[9] === '9')) {
    const day = text.slice(0, 10);
    if (new Date(day).getUTCDate() !== Number(day.slice(8))) return undefined;
  }
  if (text.length === 10) return 'date';
  return ZONE.test(text) ? TIMESTAMPTZ : TIMESTAMP;
}

/** Undefined for a type that takes any text, or refuses by itself what it can't hold. */
export function fitFor(type: string): Fit | undefined {
  const bits = INTEGER_BITS[type];
  if (bits) {
    const surelyFits = Math.floor(bits * 0.29);
    const inRange = (text: string): boolean => BigInt.asIntN(bits, BigInt(text)) === BigInt(text);
    return {
      test: (text) => /^-?\d{1,19}$/.test(text) && (text.length <= surelyFits || inRange(text)),
      expected: `a whole number that fits ${type}`,
    };
  }
  const [, precision, scale] = /^numeric\((\d+), ?(\d+)\)$/.exec(type) ?? [];
  if (scale) {
    const whole = Math.max(Number(precision) - Number(scale), 0);
    const digits = new RegExp(String.raw`^-?(?=\d)0?\d{0,${whole}}(?:\.\d{0,${scale}}0*)?$`);
    return { test: (text) => digits.test(text), expected: `a number that fits ${type}` };
  }
  switch (type) {
    case 'numeric':
    case 'real':
    case 'double precision':
      return { test: (text) => NUMBER.test(text), expected: 'a number' };
    case 'boolean':
      return { test: (text) => text === 'true' || text === 'false', expected: 'true or false' };
    case 'date':
      return { test: (text) => momentType(text) === type, expected: 'a date such as 2024-05-31' };
    case TIMESTAMP:
      return {
        test: (text) => (momentType(text) ?? TIMESTAMPTZ) !== TIMESTAMPTZ,
        expected: 'an ISO timestamp with no time zone, in whole microseconds',
      };
    case TIMESTAMPTZ:
      return {
        test: (text) => momentType(text) === type,
        expected: 'an ISO timestamp with a time zone, in whole microseconds',
      };
    default:
      return undefined;
  }
}

export function markUnfit(row: FileRow, index: number, expected: string, remedy?: string): void {
  if (row.unfit) (row.unfit.others ??= []).push(index);
  else row.unfit = { index, expected, remedy };
}
