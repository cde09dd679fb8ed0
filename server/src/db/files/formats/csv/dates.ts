export type DateOrder = 'DMY' | 'MDY' | 'YMD';

export interface Moment {
  /** As PostgreSQL reads it under any settings. */
  text: string;
  timed: boolean;
  zoned: boolean;
  shortYear: boolean;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const DATE = /^(\d{1,4}|[a-z]{3,9})(\. ?|[-/ ])(\d{1,2}|[a-z]{3,9})(\. ?|, |[-/ ])(\d{1,4})(?:(?:T|,? +)(.+))?$/i;
const COMPACT = /^(\d{4})()(\d\d)()(\d\d)$/;
const TIME =
  /^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,6})0*)?)?(?:\s?([ap])m)?(?: ?(Z|UTC|GMT|[-+](?:0\d|1[0-5])(?::?[0-5]\d)?))?$/i;
/** As in POSIX, 69 is 1969 and 68 is 2068. */
const CENTURY_PIVOT = 69;

/** A leading year of four digits, or a month's name, speaks for itself; else `order` decides. */
export function readMoment(text: string, order: DateOrder): Moment | undefined {
  const match = DATE.exec(text) ?? (order === 'YMD' ? COMPACT.exec(text) : null);
  if (!match) return undefined;
  const [, first = '', before, second = '', after, third = '', clock] = match;
  const named = /\D/.test(first + second);
  if (!named && (before !== after || before === ' ')) return undefined;
  const [year, month, day] = inOrder(first, second, third, order);
  const date = calendarDate(year, month, day);
  const time = clock === undefined ? { text: '', zoned: false } : readTime(clock);
  if (date === undefined || !time) return undefined;
  // 1.2.10 is a version.
  if (year.length === 2 && before === '.' && !named && month.length + day.length < 4) return undefined;
  return { text: date + time.text, timed: clock !== undefined, zoned: time.zoned, shortYear: year.length === 2 };
}

function inOrder(a: string, b: string, c: string, order: DateOrder): [year: string, month: string, day: string] {
  if (/\D/.test(a)) return [c, a, b];
  if (a.length === 4 || order === 'YMD') return [a, b, c];
  return order === 'DMY' || /\D/.test(b) ? [c, b, a] : [c, a, b];
}

function calendarDate(yearText: string, monthText: string, dayText: string): string | undefined {
  if ((yearText.length !== 2 && yearText.length !== 4) || dayText.length > 2 || /^\d{3}/.test(monthText))
    return undefined;
  const written = Number(yearText);
  const year = yearText.length === 4 ? written : written + (written < CENTURY_PIVOT ? 2000 : 1900);
  const month = /\D/.test(monthText)
    ? MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1
    : Number(monthText);
  const leap = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const day = Number(dayText);
  if (!(year >= 1 && day >= 1 && day <= (DAYS[month - 1] ?? 0) + (leap ? 1 : 0))) return undefined;
  return `${String(year).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(day)}`;
}

function readTime(text: string): { text: string; zoned: boolean } | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const [, hours, minutes, seconds = '00', fraction, half, zone = ''] = match;
  if (Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  const offset = /^[a-z]/i.test(zone) ? '+00' : zone;
  return {
    text: ` ${twoDigits(hour)}:${minutes}:${seconds}${fraction ? `.${fraction}` : ''}${offset}`,
    zoned: zone !== '',
  };
}

function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}
