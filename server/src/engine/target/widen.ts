import { INTEGER_DIGITS, isFloat, isNumber, isText, TIMESTAMP, TIMESTAMPTZ, typeParts, unconstrained } from './types';

const MAX_NUMERIC_PRECISION = 1000;
/** The decimal digits of an integer that each float type holds exactly. */
const FLOAT_DIGITS: Record<string, number> = { real: 6, 'double precision': 15 };

/** A type that holds every value of a column's `current` type and of the `incoming` one; text at worst. */
export function widen(current: string, incoming: string): string {
  if (current === incoming) return current;
  const [a, b] = [typeParts(current), typeParts(incoming)];
  if (a.array && b.array) return `${widen(current.slice(0, -2), incoming.slice(0, -2))}[]`;
  if (a.array || b.array) return 'text';
  if (isNumber(current) && isNumber(incoming)) return widenNumber(current, incoming);
  // These two pad their values, so a greater length would alter them.
  if (a.base === b.base && (a.base === 'character' || a.base === 'bit')) return unconstrained(current);
  if (a.base === b.base) return (a.modifiers[0] ?? Infinity) >= (b.modifiers[0] ?? Infinity) ? current : incoming;
  if (unconstrained(current) === unconstrained(incoming)) return unconstrained(current);
  if (isText(current) || isText(incoming)) return 'text';

  const bases = new Set([a.base, b.base]);
  if (bases.has('date') && bases.has(TIMESTAMP)) return a.base === TIMESTAMP ? current : incoming;
  // Only in this direction: zoneless values that keep coming could fall in an hour that the zone skips.
  if (b.base === TIMESTAMPTZ && (a.base === TIMESTAMP || a.base === 'date')) return TIMESTAMPTZ;
  if (bases.has('json') && bases.has('jsonb')) return 'json';
  if (bases.has('inet') && bases.has('cidr')) return 'inet';
  if (a.base.startsWith('interval') && b.base.startsWith('interval')) return 'interval';
  return 'text';
}

function widenNumber(a: string, b: string): string {
  if (isFloat(a) && isFloat(b)) return 'double precision';
  if (isFloat(a) || isFloat(b)) {
    const [float, exact] = isFloat(a) ? [a, b] : [b, a];
    return (INTEGER_DIGITS.get(exact) ?? Infinity) <= (FLOAT_DIGITS[float] ?? 0) ? float : 'numeric';
  }
  const [x, y] = [digitsOf(a), digitsOf(b)];
  if (!x || !y) return 'numeric';
  if (INTEGER_DIGITS.has(a) && INTEGER_DIGITS.has(b)) return x.whole >= y.whole ? a : b;
  const scale = Math.max(x.scale, y.scale);
  const precision = Math.max(x.whole, y.whole) + scale;
  return precision > MAX_NUMERIC_PRECISION ? 'numeric' : `numeric(${precision},${scale})`;
}

function digitsOf(type: string): { whole: number; scale: number } | undefined {
  const [precision = INTEGER_DIGITS.get(type), scale = 0] = typeParts(type).modifiers;
  return precision === undefined ? undefined : { whole: precision - scale, scale };
}
