/** From a column's profile to its type, and to how the file spells its values. */
import type { Value } from '../../../common/session';
import type { FileColumn, Holdings } from '../format';
import { shortName, TIME, TIMESTAMP, TIMESTAMPTZ } from '../types';
import { isMostlyTyped, type ColumnProfile, type Sighting } from './columns';
import type { DateOrder } from './dates';
import type { DecimalMark } from './numbers';
import type { CsvOptions } from './options';
import * as trait from './traits';

/** What the rest of a file says about one of its columns. */
export interface Evidence {
  columns: ColumnProfile[];
  layout?: { delimiter: string };
}

export interface Choice<T> {
  chosen: T;
  /** A value that the file does not settle. */
  doubt?: Sighting;
}

/** The type that holds every value unchanged; undefined for a column with no values. */
export function inferType(column: ColumnProfile, file: Evidence, options: CsvOptions): string | undefined {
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
  if (all & trait.DURATION) return all & trait.TIME_OF_DAY ? TIME : 'interval';
  return all & trait.BOOLEAN ? 'boolean' : 'text';
}

export function fileColumn(
  column: ColumnProfile,
  heading: Value | undefined,
  file: Evidence,
  options: CsvOptions,
): FileColumn {
  const { name, any } = column;
  const targetType = inferType(column, file, options);
  const holds: Holdings = {};
  if (hasFractions(column, file, options)) holds.fractions = true;
  if ((any & (trait.TIMED | trait.ZONED)) === trait.TIMED) holds.times = true;
  if (isMostlyTyped(column) && any & (trait.DATE | trait.NUMBER)) {
    holds.mostly = any & trait.DATE ? (any & trait.ZONELESS ? 'dates' : 'instants') : 'numbers';
  }
  if (isMostlyTyped(column) && any & trait.DURATION) holds.mostly ??= 'durations';
  const written = heading?.trim() || name;
  return {
    name,
    type: shortName(targetType ?? 'text'),
    targetType,
    holds,
    ...(written !== name && { heading: written }),
  };
}

function hasFractions(column: ColumnProfile, file: Evidence, options: CsvOptions): boolean {
  const { chosen } = decimalMark(column, file, options);
  return (column.any & (chosen === '.' ? trait.POINT_FRACTION : trait.COMMA_FRACTION)) !== 0;
}

export function decimalMark(column: ColumnProfile, file: Evidence, options: CsvOptions): Choice<DecimalMark> {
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

export function dateOrder(column: ColumnProfile, file: Evidence, options: CsvOptions): Choice<DateOrder> {
  if (options.dateOrder) return { chosen: options.dateOrder };
  const orders = trait.ONLY_DAY_FIRST | trait.ONLY_MONTH_FIRST;
  const evidence = column.any & orders || (column.dateInDoubt ? evidenceOf(file, trait.DATE) & orders : 0);
  const settled = evidence !== 0 && evidence !== orders && !(column.any & trait.SHORT_YEAR);
  return {
    chosen: evidence === trait.ONLY_MONTH_FIRST ? 'MDY' : 'DMY',
    doubt: settled ? undefined : column.dateInDoubt,
  };
}

function evidenceOf({ columns }: Evidence, readings: number): number {
  return columns.reduce((traits, { all, any }) => (all & readings ? traits | any : traits), 0);
}
