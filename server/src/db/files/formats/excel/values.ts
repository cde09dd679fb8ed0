/** A cell's stored number as PostgreSQL's text, with the traits that give its column a type. */
import { readMoment } from '../csv/dates';
import { isBigint } from '../csv/numbers';
import * as trait from '../csv/traits';
import type { Shown } from './styles';

export type Cell = [text: string, traits: number];

export const WHOLE = trait.POINT;
export const FRACTIONAL = trait.POINT | trait.POINT_FRACTION | trait.COMMA_FRACTION;
const DAY = trait.DATE | trait.ZONELESS;

/** Why a cell has no value, among the traits of one that is `FAULTY`. */
export const [UNCALCULATED, NO_DATE] = [1 << 23, 1 << 24];

const PLAIN_INTEGER = /^(?:0|-?[1-9]\d{0,17})$/;
const PLAIN_DECIMAL = /^-?(?:0|[1-9]\d*)\.\d*[1-9]$/;
const NUMBER = /^([-+]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d{1,3}))?$/i;
/** A double holds any number of this many digits, and is told from its neighbours by that many. */
const [SAFE_DIGITS, DOUBLE_DIGITS] = [15, 17];
const DAY_MS = 86_400_000;
/** The numbers of 1970-01-01 and 10000-01-01, and what 1904's count is behind. */
const [UNIX_EPOCH, END_OF_DATES, BEHIND_IN_1904] = [25_569, 2_958_466, 1462];
/** Excel takes 1900 for a leap year. */
const FALSE_LEAP_DAY = 60;
const MAX_DAYS_OF_TIME = 366;
const REMEMBERED_DAYS = 50_000;

export function numberCell(stored: string): Cell {
  if (PLAIN_INTEGER.test(stored)) return [stored, WHOLE];
  if (stored.length <= SAFE_DIGITS + 1 && PLAIN_DECIMAL.test(stored)) return [stored, FRACTIONAL];
  let text = inFull(stored.trim());
  if (text === undefined) return [stored, trait.FAULTY];
  // Excel stores 4.6 as 4.5999999999999996. The shortest spelling of the same double is what was typed.
  const digits = text
    .replace(/\D/g, '')
    .replace(/^0+/, '')
    .replace(/(?<=[1-9])0+$/, '').length;
  if (/[.e]/i.test(stored) && digits > SAFE_DIGITS && digits <= DOUBLE_DIGITS)
    text = inFull(String(Number(text))) ?? text;
  return [text, isBigint(text) ? WHOLE : FRACTIONAL];
}

/** With no exponent, and no zeros that say nothing. */
function inFull(number: string): string | undefined {
  const match = number.length <= 1000 ? NUMBER.exec(number) : null;
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', exponent = '0'] = match;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, '') || '0';
  const after = digits.slice(Math.max(0, point)).replace(/(?<!0)0+$/, '');
  const text = after === '' ? before : `${before}.${after}`;
  return sign === '-' && text !== '0' ? `-${text}` : text;
}

/** To the millisecond, which is all that Excel keeps. */
export function dateCell(stored: string, shown: Shown, is1904: boolean): Cell {
  const ms = Math.round(Number(stored) * DAY_MS);
  if (!(Math.abs(ms) < END_OF_DATES * DAY_MS)) return [stored, trait.FAULTY | NO_DATE];
  if (shown === 'duration' || (shown === 'time' && ms < MAX_DAYS_OF_TIME * DAY_MS)) {
    const isOfDay = shown === 'time' && ms >= 0 && ms < DAY_MS;
    return [`${ms < 0 ? '-' : ''}${clock(Math.abs(ms))}`, trait.DURATION | (isOfDay ? trait.TIME_OF_DAY : 0)];
  }
  const days = Math.floor(ms / DAY_MS);
  const number = is1904 ? days + BEHIND_IN_1904 : days + (days < FALSE_LEAP_DAY ? 1 : 0);
  // Programs disagree on the days before 1900, and Excel shows none.
  if (number >= END_OF_DATES || days < 0 || (!is1904 && (days === 0 || days === FALSE_LEAP_DAY))) {
    return [stored, trait.FAULTY | NO_DATE];
  }
  const day = dayOf(number);
  const time = ms - days * DAY_MS;
  return time === 0 && shown === 'date' ? [day, DAY] : [`${day} ${clock(time)}`, DAY | trait.TIMED];
}

/** Some programs store a date as ISO 8601 text. */
export function isoCell(stored: string, shown: Shown): Cell {
  const time = /^T?(\d\d:.*?)Z?$/.exec(stored)?.[1];
  const moment = readMoment(time === undefined ? stored.replace(/Z$/, '') : `2000-01-01 ${time}`, 'YMD');
  if (!moment) return [stored, trait.FAULTY | NO_DATE];
  const [day = '', ofDay = ''] = moment.text.split(' ');
  if (time !== undefined) return [ofDay, trait.DURATION | trait.TIME_OF_DAY];
  if (moment.zoned) return [moment.text, trait.DATE | trait.TIMED | trait.ZONED];
  return !moment.timed || (shown === 'date' && /^[0:.]+$/.test(ofDay)) ? [day, DAY] : [moment.text, DAY | trait.TIMED];
}

/** A sheet's dates are of few days, and spelling one takes a `Date`. */
const spelt = new Map<number, string>();

function dayOf(number: number): string {
  let day = spelt.get(number);
  if (day !== undefined) return day;
  day = new Date((number - UNIX_EPOCH) * DAY_MS).toISOString().slice(0, 10);
  if (spelt.size < REMEMBERED_DAYS) spelt.set(number, day);
  return day;
}

function clock(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const fraction = ms % 1000 === 0 ? '' : `.${String(ms % 1000).padStart(3, '0')}`;
  return `${twoDigits(Math.floor(seconds / 3600))}:${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}${fraction}`;
}

function twoDigits(number: number): string {
  return number < 10 ? `0${number}` : String(number);
}
