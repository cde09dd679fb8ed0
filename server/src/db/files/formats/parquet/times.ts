/** Counts of days and of parts of a second since 1970, as PostgreSQL's text. */
import type { CopyBuffer } from '../../../common/copy-buffer';

export type TimeUnit = 'MILLIS' | 'MICROS' | 'NANOS';

/** A value that PostgreSQL can't hold as its type. */
export interface Unfit {
  written: string;
  /** Completes "... is not". */
  expected: string;
  remedy?: string;
  /** `written` is the whole value, so a text column can take it. */
  isExact?: boolean;
}

const DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const [SPACE, POINT, COLON] = [32, 46, 58];
const DAY_SECONDS = 86_400;
/** 4714-11-24 BC, and the last days of `date` and of `timestamp`. */
const [FIRST_DAY, LAST_DATE, LAST_TIMESTAMP_DAY] = [-2_440_588, 2_145_042_905, 106_762_939];
/** The calendar repeats every 400 years. */
const ERA_DAYS = 146_097;
const JULIAN_1970 = 2_440_588n;
const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, '0'));
const MINUTES = Array.from({ length: 24 * 60 + 1 }, (_, minute) =>
  [TWO_DIGITS[Math.floor(minute / 60)], TWO_DIGITS[minute % 60], ''].join(':'),
);
const AS_TEXT = { remedy: 'To keep it as it is, give the field `type: text`.', isExact: true };
const TOO_FINE = { expected: "in whole microseconds, as PostgreSQL's times are", ...AS_TEXT };
const OUT_OF_RANGE = { expected: "within PostgreSQL's range of dates", ...AS_TEXT };

const knownDays = new Map<number, { date: string; era: string }>();

function dayOf(days: number): { date: string; era: string } {
  let day = knownDays.get(days);
  if (day) return day;
  const eras = Math.floor(days / ERA_DAYS);
  const within = new Date((days - eras * ERA_DAYS) * DAY_SECONDS * 1000);
  const year = within.getUTCFullYear() + eras * 400;
  const date = [String(year > 0 ? year : 1 - year).padStart(4, '0'), within.toISOString().slice(5, 10)].join('-');
  day = { date, era: year > 0 ? '' : ' BC' };
  if (knownDays.size > 50_000) knownDays.clear();
  knownDays.set(days, day);
  return day;
}

export function dateText(days: number): string | Unfit {
  const { date, era } = dayOf(days);
  const written = date + era;
  return days >= FIRST_DAY && days <= LAST_DATE ? written : { written, ...OUT_OF_RANGE };
}

function clock(seconds: number, fraction: number, digits: number): string {
  const time = `${MINUTES[(seconds / 60) | 0]}${TWO_DIGITS[seconds % 60]}`;
  if (fraction === 0) return time;
  for (; fraction % 10 === 0; digits--) fraction /= 10;
  return `${time}.${String(fraction).padStart(digits, '0')}`;
}

export function timeText(unit: TimeUnit): (count: number) => string | Unfit {
  const perSecond = 10 ** DIGITS[unit];
  return (count) => {
    if (count < 0 || count > DAY_SECONDS * perSecond) return { written: String(count), expected: 'a time of day' };
    const written = clock(Math.floor(count / perSecond), count % perSecond, DIGITS[unit]);
    return unit === 'NANOS' && count % 1000 !== 0 ? { written, ...TOO_FINE } : written;
  };
}

export function timestampText(unit: TimeUnit, zoned: boolean, separator: string): (count: bigint) => string | Unfit {
  const digits = DIGITS[unit];
  const perSecond = 10 ** digits;
  const perDay = DAY_SECONDS * perSecond;
  const bigDay = BigInt(perDay);
  const zone = !zoned ? '' : separator === 'T' ? '+00:00' : '+00';
  return (count) => {
    let days = Number(count / bigDay);
    let rest = Number(count % bigDay);
    if (rest < 0) {
      days--;
      rest += perDay;
    }
    const seconds = Math.floor(rest / perSecond);
    const fraction = (rest - seconds * perSecond) | 0;
    const { date, era } = dayOf(days);
    const written = date + separator + clock(seconds | 0, fraction, digits) + zone + era;
    if (days < FIRST_DAY || days > LAST_TIMESTAMP_DAY) return { written, ...OUT_OF_RANGE };
    return digits === 9 && fraction % 1000 !== 0 ? { written, ...TOO_FINE } : written;
  };
}

/** Writes what `timestampText` gives with a space, for the times from 1970 to 2255 that are in whole microseconds. */
export function timestampWriter(unit: TimeUnit, zoned: boolean): (count: bigint, out: CopyBuffer) => boolean {
  return (count, out) => {
    if (unit === 'NANOS' && count % 1000n !== 0n) return false;
    const micros = unit === 'NANOS' ? Number(count / 1000n) : Number(count) * (unit === 'MILLIS' ? 1000 : 1);
    if (micros < 0 || micros > Number.MAX_SAFE_INTEGER) return false;
    const days = Math.floor(micros / (DAY_SECONDS * 1e6));
    const rest = micros - days * DAY_SECONDS * 1e6;
    if (rest < 0) return false;
    const seconds = (rest / 1e6) | 0;
    out.putValue(dayOf(days | 0).date);
    out.putByte(SPACE);
    out.putDigits((seconds / 3600) | 0, 2);
    out.putByte(COLON);
    out.putDigits(((seconds / 60) | 0) % 60, 2);
    out.putByte(COLON);
    out.putDigits(seconds % 60, 2);
    let fraction = (rest - seconds * 1e6) | 0;
    if (fraction > 0) {
      let digits = DIGITS.MICROS;
      for (; fraction % 10 === 0; digits--) fraction /= 10;
      out.putByte(POINT);
      out.putDigits(fraction, digits);
    }
    if (zoned) out.putValue('+00');
    return true;
  };
}

/** An INT96 is the nanoseconds into a day, which some writers make negative, and then the Julian day. */
export function int96Nanoseconds(bytes: Uint8Array): bigint {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return (BigInt(view.getInt32(8, true)) - JULIAN_1970) * 86_400_000_000_000n + view.getBigInt64(0, true);
}
