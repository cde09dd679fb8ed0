import DecimalBase from 'decimal.js';

/** Sums are exact: a float would lose a `bigint`'s last digits, and overflow on squares. */
export const Decimal = DecimalBase.clone({ precision: 2000 });
export type Decimal = DecimalBase;

/** The significant digits of a mean or a deviation, and of a number that is written with an exponent. */
export const SHOWN_DIGITS = 16;
const LONGEST_PLAIN = 60;

/** With no trailing zeros, and with an exponent where it would be too long to read. */
export function decimalText(value: Decimal): string {
  const plain = Math.abs(value.e) <= LONGEST_PLAIN ? value.toFixed() : undefined;
  return plain !== undefined && plain.length <= LONGEST_PLAIN ? plain : value.toExponential(SHOWN_DIGITS - 1);
}
