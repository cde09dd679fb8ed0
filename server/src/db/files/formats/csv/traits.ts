/** What one value can be read as, in bits, so that a column's values are summed up with `&` and `|`. */
import { readMoment } from './dates';
import { isBigint, readNumber } from './numbers';
import type { CsvOptions } from './options';

export const POINT = 1 << 0;
export const COMMA = 1 << 1;
const DAY_FIRST = 1 << 2;
const MONTH_FIRST = 1 << 3;
export const BOOLEAN = 1 << 4;
export const NUMBER = POINT | COMMA;
export const DATE = DAY_FIRST | MONTH_FIRST;
/** Only a cell that states its type is one of these. */
export const TIME_OF_DAY = 1 << 20;
export const DURATION = 1 << 21;
export const READINGS = NUMBER | DATE | BOOLEAN | TIME_OF_DAY | DURATION;
/** The cell holds an error in place of a value, so it has no say in its column's type. */
export const FAULTY = 1 << 22;

/** The readings that a value rules in by ruling the other out. */
export const ONLY_POINT = 1 << 5;
export const ONLY_COMMA = 1 << 6;
export const ONLY_DAY_FIRST = 1 << 7;
export const ONLY_MONTH_FIRST = 1 << 8;
/** It has a fraction if read with a decimal point, or with a decimal comma. */
export const POINT_FRACTION = 1 << 9;
export const COMMA_FRACTION = 1 << 10;
export const TIMED = 1 << 11;
export const ZONED = 1 << 12;
export const ZONELESS = 1 << 13;
/** The two readings give different values. */
export const TWO_NUMBERS = 1 << 14;
export const TWO_DATES = 1 << 15;
export const SHORT_YEAR = 1 << 16;
/** Its groups of digits could as well be a telephone number or an IP address. */
export const GROUPED_CODE = 1 << 17;
/** PostgreSQL would not take it as it is written. */
export const RESPELT = 1 << 18;
/** It has an exponent, but could as well be a code, as `1e5` and `12E-3` could. */
export const EXPONENT_CODE = 1 << 19;

/** Spellings that PostgreSQL takes as they are. */
const INTEGER = String.raw`(?:0|-?[1-9]\d{0,17})`;
const DECIMAL = String.raw`-?(?:0|[1-9]\d{0,30})\.(?:\d\d?|\d{4,30})`;
const DAY = String.raw`[1-9]\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`;
const CLOCK = String.raw`[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`;
const ZONE = String.raw`(?:Z|[-+](?:0\d|1[0-5])(?::[0-5]\d)?)`;

const PLAIN_INTEGER = new RegExp(`^${INTEGER}$`);
const PLAIN_DECIMAL = new RegExp(`^${DECIMAL}$`);
const PLAIN_MOMENT = new RegExp(`^${DAY}(?:${CLOCK}${ZONE}?)?$`);
const MAY_BE_TYPED = /^(?:[-−]?\.?\d|[a-z]{3,9}[-/. ]+\d|true$|false$)/i;
const ZONE_AT_END = /[-+Z]/g;
const DATE_LENGTH = 10;

export function traitsOf(value: string, options: CsvOptions): number {
  if (PLAIN_INTEGER.test(value)) return NUMBER | (options.dateOrder === 'YMD' ? dateTraits(value, options) : 0);
  if (options.decimal !== ',' && PLAIN_DECIMAL.test(value)) return POINT | ONLY_POINT | POINT_FRACTION;
  if (value === 'true' || value === 'false') return BOOLEAN;
  if (PLAIN_MOMENT.test(value)) {
    if (value.length === DATE_LENGTH) return DATE | ZONELESS;
    ZONE_AT_END.lastIndex = DATE_LENGTH;
    return DATE | TIMED | (ZONE_AT_END.test(value) ? ZONED : ZONELESS);
  }
  const text = value.trim();
  if (!MAY_BE_TYPED.test(text)) return 0;
  const traits = /^(?:true|false)$/i.test(text) ? BOOLEAN : numberTraits(text, options) || dateTraits(text, options);
  // A leap day, which the quick test cannot judge, must not send its whole column the slow way.
  const isPlain = value.startsWith('-02-29', 4) && PLAIN_MOMENT.test(value.replace('-02-29', '-02-28'));
  return traits && traits | (isPlain ? 0 : RESPELT);
}

/** Regular expressions, each for values that all have the same traits. No value matches two. */
export function plainSpellings(options: CsvOptions): { source: string; traits: number }[] {
  const examples = [
    // Under that order, eight digits can be a date.
    [options.dateOrder === 'YMD' ? undefined : INTEGER, '1'],
    [options.decimal === ',' ? undefined : DECIMAL, '1.5'],
    ['true|false', 'true'],
    [DAY, '2000-01-01'],
    [DAY + CLOCK, '2000-01-01 00:00:00'],
    [DAY + CLOCK + ZONE, '2000-01-01 00:00:00Z'],
  ] as const;
  return examples.flatMap(([source, example]) => (source ? { source, traits: traitsOf(example, options) } : []));
}

function numberTraits(text: string, { decimal }: CsvOptions): number {
  const [point, comma] = (['.', ','] as const).map((mark) => {
    const number = (decimal ?? mark) === mark ? readNumber(text, mark) : undefined;
    return number !== undefined && (/[.e]/i.test(number) || isBigint(number)) ? number : undefined;
  });
  if (point === undefined && comma === undefined) return 0;
  if (/^-?\d+e/i.test(text)) {
    return NUMBER | (/^-?\d(?:e\+|e-0)|^-?\de-\d\d/i.test(text) ? POINT_FRACTION | COMMA_FRACTION : EXPONENT_CODE);
  }
  const fractions = (point?.includes('.') ? POINT_FRACTION : 0) | (comma?.includes('.') ? COMMA_FRACTION : 0);
  const code = !decimal && /^\d+(?: \d+)+$|^[12]?\d?\d(?:\.[12]\d\d){3}$/.test(text) ? GROUPED_CODE : 0;
  if (comma === undefined) return POINT | ONLY_POINT | fractions;
  if (point === undefined) return COMMA | (code || ONLY_COMMA) | fractions;
  return NUMBER | fractions | code | (point === comma ? 0 : TWO_NUMBERS);
}

function dateTraits(text: string, { dateOrder }: CsvOptions): number {
  const dayFirst = readMoment(text, dateOrder ?? 'DMY');
  const monthFirst = dateOrder ? dayFirst : readMoment(text, 'MDY');
  const moment = dayFirst ?? monthFirst;
  if (!moment) return 0;
  const traits =
    (moment.timed ? TIMED : 0) | (moment.zoned ? ZONED : ZONELESS) | (moment.shortYear && !dateOrder ? SHORT_YEAR : 0);
  if (!monthFirst) return traits | DAY_FIRST | ONLY_DAY_FIRST;
  if (!dayFirst) return traits | MONTH_FIRST | ONLY_MONTH_FIRST;
  // Where dates are written with dots, the day comes first.
  return traits | DATE | (dayFirst.text === monthFirst.text || /^\d+\./.test(text) ? 0 : TWO_DATES);
}
