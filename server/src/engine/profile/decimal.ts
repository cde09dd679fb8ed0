/** `digits` times ten to the power of minus `scale`. A float would lose a `bigint`'s last digits, and overflow on squares. */
export interface Decimal {
  digits: bigint;
  scale: number;
}

/** The significant digits of a quotient or a root, and of a number that is written with an exponent. */
const PRECISION = 16;
const LONGEST_PLAIN = 60;
const NUMBER = /^(-?\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/;

export function whole(value: bigint | number): Decimal {
  return { digits: BigInt(value), scale: 0 };
}

/** Undefined for NaN and the infinities. */
export function parseDecimal(text: string): Decimal | undefined {
  const parts = NUMBER.exec(text);
  if (!parts) return undefined;
  const fraction = parts[2] ?? '';
  return { digits: BigInt(parts[1] + fraction), scale: fraction.length - Number(parts[3] ?? 0) };
}

export function add(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return { digits: digitsAt(a, scale) + digitsAt(b, scale), scale };
}

export function subtract(a: Decimal, b: Decimal): Decimal {
  return add(a, { digits: -b.digits, scale: b.scale });
}

export function multiply(a: Decimal, b: Decimal): Decimal {
  return { digits: a.digits * b.digits, scale: a.scale + b.scale };
}

export function isLess(a: Decimal, b: Decimal): boolean {
  const scale = Math.max(a.scale, b.scale);
  return digitsAt(a, scale) < digitsAt(b, scale);
}

/** It keeps the dividend's decimals, and at least two, so that the mean of large numbers still lies among them. */
export function divide(dividend: Decimal, divisor: bigint): Decimal {
  const significant = dividend.scale + PRECISION + 1 + lengthOf(divisor) - lengthOf(dividend.digits);
  const scale = Math.max(dividend.scale, 2, significant);
  return { digits: rounded(digitsAt(dividend, scale), divisor), scale };
}

export function squareRoot(value: Decimal): Decimal {
  if (value.digits === 0n) return value;
  const scale = Math.ceil((value.scale + 2 * (PRECISION + 1) - lengthOf(value.digits)) / 2);
  const square = digitsAt(value, 2 * scale);
  // The float's root is right to fifteen digits, and one of Newton's steps doubles that.
  const guess = BigInt(Math.round(Math.sqrt(Number(square))));
  return { digits: rounded(guess * guess + square, 2n * guess), scale };
}

/** The smallest whole number that is not less. */
export function ceiling(value: Decimal): bigint {
  const nearest = digitsAt(value, 0);
  return isLess(whole(nearest), value) ? nearest + 1n : nearest;
}

/** With no trailing zeros, and with an exponent where it would be too long to read. */
export function decimalText(value: Decimal): string {
  if (value.digits === 0n) return '0';
  const sign = value.digits < 0n ? '-' : '';
  const digits = magnitudeOf(value.digits).toString();
  const point = digits.length - value.scale;
  const significant = withoutTrailingZeros(digits);
  const fraction = '0'.repeat(Math.max(0, -point)) + significant.slice(Math.max(0, point));
  const plain = sign + (point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0') + (fraction && `.${fraction}`);
  if (plain.length <= LONGEST_PLAIN) return plain;
  const lead = rounded(BigInt(digits.slice(0, PRECISION + 1).padEnd(PRECISION + 1, '0')), 10n).toString();
  const exponent = point - 1 + lead.length - PRECISION;
  return `${sign}${lead[0]}.${lead.slice(1, PRECISION)}e${exponent < 0 ? '' : '+'}${exponent}`;
}

export function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

function digitsAt({ digits, scale }: Decimal, wanted: number): bigint {
  if (wanted === scale) return digits;
  return wanted > scale ? digits * 10n ** BigInt(wanted - scale) : rounded(digits, 10n ** BigInt(scale - wanted));
}

/** Half away from zero, for a positive divisor. */
function rounded(dividend: bigint, divisor: bigint): bigint {
  return (2n * dividend + (dividend < 0n ? -divisor : divisor)) / (2n * divisor);
}

function magnitudeOf(digits: bigint): bigint {
  return digits < 0n ? -digits : digits;
}

function lengthOf(digits: bigint): number {
  return magnitudeOf(digits).toString().length;
}
