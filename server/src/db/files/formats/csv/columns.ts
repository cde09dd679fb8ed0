/** Sums up what each column's values can be read as. */
import type { CsvOptions } from './options';
import { isQuotedNull } from './rows';
import { hasNul, type CsvRecord } from './scanner';
import { FAULTY, READINGS, SHORT_YEAR, traitsOf, TWO_DATES, TWO_NUMBERS } from './traits';

const NULL_LOOKALIKE = /^(?:null|none|nan|#?n\/?a|-|\\N)$/i;
const ERRORS_OF_PLAIN_TEXT = 1000;

export interface Sighting {
  line: number;
  value: string;
}

export interface ColumnProfile {
  name: string;
  /** The traits that every value has, and those that some value has. */
  all: number;
  any: number;
  empty: boolean;
  /** The rows in which it is not empty. */
  filled: number;
  /** How many values are a number, a date or a boolean, and how many are not. */
  fitting: number;
  castErrors: number;
  /** The catalog gives it a type. */
  declared: boolean;
  /** So much of it is text that its further values were not looked at. */
  plainText: boolean;
  numberInDoubt?: Sighting;
  dateInDoubt?: Sighting;
  /** A value such as `N/A`. It makes the column text, but is left out of the traits. */
  nullLookalike?: Sighting;
  /** The first value that is text, other than a code such as `007`. */
  stray?: Sighting;
}

export function emptyColumn(name: string, declared: boolean): ColumnProfile {
  return { name, all: READINGS, any: 0, empty: true, filled: 0, fitting: 0, castErrors: 0, declared, plainText: false };
}

export function observe(columns: ColumnProfile[], row: CsvRecord, options: CsvOptions): void {
  const { values, line } = row;
  for (let index = 0; index < values.length; index++) {
    const column = columns[index];
    const value = values[index];
    if (!column || !value) continue;
    column.filled++;
    if (column.plainText) continue;
    // Where numbers are in quotes too, quotes do not say that a value is text.
    if (isQuotedNull(row, index, options) && row.quoted?.length === values.filter((it) => it !== null).length) continue;
    observeValue(column, value, line, options, row.traits?.[index]);
  }
}

/** For a value that is not empty, in a column that is not known to be plain text. */
export function observeValue(
  column: ColumnProfile,
  value: string,
  line: number,
  options: CsvOptions,
  traits = traitsOf(value, options),
): void {
  if (traits & FAULTY) return;
  if (traits === 0) {
    // A row with a NUL is rejected, so it has no say in the type.
    if (value.trim() === '' || hasNul(value)) return;
    if (NULL_LOOKALIKE.test(value)) {
      column.nullLookalike ??= { line, value };
      return;
    }
    if (!column.stray && !/^\+?\d+$/.test(value)) column.stray = { line, value };
    column.plainText = ++column.castErrors > ERRORS_OF_PLAIN_TEXT + column.fitting && !column.declared;
  } else column.fitting++;
  column.empty = false;
  column.all &= traits;
  column.any |= traits;
  if (traits & TWO_NUMBERS) column.numberInDoubt ??= { line, value };
  if (traits & (TWO_DATES | SHORT_YEAR)) column.dateInDoubt ??= { line, value };
}

/** Whether it would have a type but for a few values. */
export function isMostlyTyped({ fitting, castErrors }: ColumnProfile): boolean {
  return fitting > castErrors || (fitting === 1 && castErrors === 1);
}
