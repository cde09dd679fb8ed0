/** From a column's profile to its type, and to how the file spells its values. */
import type { ColumnProfile, Sighting } from './columns';
import type { DateOrder } from './dates';
import type { DecimalMark } from './numbers';
import type { CsvOptions } from './options';
import type { FileProfile } from './profile';
import * as trait from './traits';

export const TIMESTAMP = 'timestamp without time zone';
export const TIMESTAMPTZ = 'timestamp with time zone';

export type Family = 'number' | 'date' | 'boolean' | 'text';

export interface Choice<T> {
  chosen: T;
  /** A value that the file does not settle. */
  doubt?: Sighting;
}

/** Takes a type in any of its spellings. */
export function familyOf(type: string): Family {
  if (/\[|\barray\b/i.test(type)) return 'text';
  if (/^(?:smallint|integer|bigint|int[248]?|numeric|decimal|real|double precision|float[48]?)\b/i.test(type))
    return 'number';
  if (/^(?:date|timestamp|timestamptz)\b/i.test(type)) return 'date';
  return /^bool(?:ean)?$/i.test(type) ? 'boolean' : 'text';
}

/** The type that holds every value unchanged; undefined for a column with no values. */
export function inferType(column: ColumnProfile, file: FileProfile, options: CsvOptions): string | undefined {
  if (column.nullLookalike) return 'text';
  if (column.empty) return undefined;
  const { all, any } = column;
  if (all & trait.DATE) {
    if (any & trait.ZONED) return any & trait.ZONELESS ? 'text' : TIMESTAMPTZ;
    return any & trait.TIMED ? TIMESTAMP : 'date';
  }
  if (all & trait.NUMBER) {
    if (hasFractions(column, file, options)) return 'numeric';
    return any & (trait.GROUPED_CODE | trait.EXPONENT_CODE) ? 'text' : 'bigint';
  }
  return all & trait.BOOLEAN ? 'boolean' : 'text';
}

/**
 * The type to read a column as that has been loaded as `stored`: one that the stored column can be widened to without
 * becoming text. Values that do not fit it are rejected.
 */
export function typeWithin(stored: string, column: ColumnProfile, file: FileProfile, options: CsvOptions): string {
  const family = familyOf(stored);
  if (family === 'number') {
    return /int/.test(stored) && !hasFractions(column, file, options) ? 'bigint' : 'numeric';
  }
  if (family !== 'date') return family;
  if (stored.includes('with time')) return TIMESTAMPTZ;
  return stored !== 'date' || (column.any & (trait.TIMED | trait.ZONED)) === trait.TIMED ? TIMESTAMP : 'date';
}

function hasFractions(column: ColumnProfile, file: FileProfile, options: CsvOptions): boolean {
  const { chosen } = decimalMark(column, file, options);
  return (column.any & (chosen === '.' ? trait.POINT_FRACTION : trait.COMMA_FRACTION)) !== 0;
}

/** For a field whose type differs from one file of a set to another. */
export function commonType(types: string[]): string | undefined {
  const distinct = new Set(types);
  if (distinct.size <= 1) return types[0];
  if (types.every((type) => familyOf(type) === 'number')) return 'numeric';
  return types.every((type) => type === 'date' || type === TIMESTAMP) ? TIMESTAMP : 'text';
}

export function decimalMark(column: ColumnProfile, file: FileProfile, options: CsvOptions): Choice<DecimalMark> {
  if (options.decimal) return { chosen: options.decimal };
  const marks = trait.ONLY_POINT | trait.ONLY_COMMA;
  // Another column can mislead, as version 1.5 in a German file does, so the delimiter must not speak against it.
  const unlikely = { ';': trait.ONLY_POINT, ',': trait.ONLY_COMMA }[file.layout?.delimiter ?? ''];
  const others = evidenceOf(file, trait.NUMBER) & marks;
  const evidence = column.any & marks || (others === unlikely ? 0 : others);
  if (evidence === trait.ONLY_COMMA) return { chosen: ',' };
  if (evidence === trait.ONLY_POINT) return { chosen: '.' };
  return { chosen: (column.all & trait.NUMBER) === trait.COMMA ? ',' : '.', doubt: column.numberInDoubt };
}

export function dateOrder(column: ColumnProfile, file: FileProfile, options: CsvOptions): Choice<DateOrder> {
  if (options.dateOrder) return { chosen: options.dateOrder };
  const orders = trait.ONLY_DAY_FIRST | trait.ONLY_MONTH_FIRST;
  const evidence = column.any & orders || (column.dateInDoubt ? evidenceOf(file, trait.DATE) & orders : 0);
  const settled = evidence !== 0 && evidence !== orders && !(column.any & trait.SHORT_YEAR);
  return {
    chosen: evidence === trait.ONLY_MONTH_FIRST ? 'MDY' : 'DMY',
    doubt: settled ? undefined : column.dateInDoubt,
  };
}

function evidenceOf({ columns }: FileProfile, readings: number): number {
  return columns.reduce((traits, { all, any }) => (all & readings ? traits | any : traits), 0);
}
