import { INTEGER_DIGITS, isNumber, isText, TIMESTAMP, TIMESTAMPTZ, typeParts } from '../target/types';
import { Decimal, decimalText } from './decimal';

/** What a field's mean and histogram are over. */
export interface Scale {
  kind: 'number' | 'length' | 'time';
  /** There is nothing between two neighbours, so buckets have whole widths. */
  isWhole: boolean;
  /** Of a value as a session prints it, or of a length. NaN and the infinities have no place. */
  placeOf(text: string): Decimal | undefined;
  textAt(place: Decimal): string;
}

const DAY_MS = 86_400_000;
const DAY_MICROS = 86_400_000_000n;
/** The calendar repeats after these, which brings all of PostgreSQL's years within those of a `Date`. */
const CYCLE = { years: 400, days: 146_097 };
const ZERO = '0'.charCodeAt(0);

const NUMBERS: Scale = {
  kind: 'number',
  isWhole: false,
  placeOf: (text) => (/^-?\d/.test(text) ? new Decimal(text) : undefined),
  textAt: decimalText,
};
const INTEGERS: Scale = { ...NUMBERS, isWhole: true };
const LENGTHS: Scale = { ...INTEGERS, kind: 'length' };

const DATES: Scale = {
  kind: 'time',
  isWhole: true,
  placeOf(text) {
    const day = dayOf(text);
    return day === undefined ? undefined : new Decimal(day);
  },
  textAt: (place) => dateText(place.ceil().toNumber(), ''),
};

const TIMES: Scale = {
  kind: 'time',
  isWhole: false,
  placeOf: (text) => new Decimal(microsOf(text)),
  textAt: (place) => clockText(place.ceil().toNumber()),
};

function timestamps(zone: string): Scale {
  return {
    kind: 'time',
    isWhole: false,
    placeOf(text) {
      const day = dayOf(text);
      return day === undefined ? undefined : new Decimal(BigInt(day) * DAY_MICROS + BigInt(microsOf(text)));
    },
    textAt(place) {
      const micros = BigInt(place.ceil().toFixed());
      const ofDay = ((micros % DAY_MICROS) + DAY_MICROS) % DAY_MICROS;
      return dateText(Number((micros - ofDay) / DAY_MICROS), ` ${clockText(Number(ofDay))}${zone}`);
    },
  };
}

const TIME_SCALES = new Map([
  ['date', DATES],
  ['time without time zone', TIMES],
  [TIMESTAMP, timestamps('')],
  [TIMESTAMPTZ, timestamps('+00')],
]);

export function scaleOf(type: string): Scale | undefined {
  const { base, array } = typeParts(type);
  if (array) return undefined;
  if (INTEGER_DIGITS.has(base)) return INTEGERS;
  if (isText(base) || base === 'bytea') return LENGTHS;
  return isNumber(base) ? NUMBERS : TIME_SCALES.get(base);
}

/** Counted from 1970. */
function dayOf(text: string): number | undefined {
  const dash = text.indexOf('-', 1);
  if (dash < 0) return undefined;
  const year = text.endsWith('BC') ? 1 - parseInt(text) : parseInt(text);
  const cycles = Math.floor((year - 2000) / CYCLE.years);
  return (
    Date.UTC(year - cycles * CYCLE.years, pairAt(text, dash + 1) - 1, pairAt(text, dash + 4)) / DAY_MS +
    cycles * CYCLE.days
  );
}

function microsOf(text: string): number {
  const colon = text.indexOf(':');
  const minutes = pairAt(text, colon - 2) * 60 + pairAt(text, colon + 1);
  return minutes * 60e6 + Math.round(parseFloat(text.slice(colon + 4)) * 1e6);
}

/** The number that two digits make. */
function pairAt(text: string, index: number): number {
  return (text.charCodeAt(index) - ZERO) * 10 + text.charCodeAt(index + 1) - ZERO;
}

function dateText(day: number, time: string): string {
  const cycles = Math.floor(day / CYCLE.days);
  const date = new Date((day - cycles * CYCLE.days) * DAY_MS);
  const year = date.getUTCFullYear() + cycles * CYCLE.years;
  const rest = `-${padded(date.getUTCMonth() + 1, 2)}-${padded(date.getUTCDate(), 2)}${time}`;
  return year > 0 ? padded(year, 4) + rest : `${padded(1 - year, 4)}${rest} BC`;
}

function clockText(micros: number): string {
  const seconds = Math.floor(micros / 1e6);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = padded(micros % 1e6, 6).replace(/0{1,6}$/, '');
  return parts.map((part) => padded(part, 2)).join(':') + (fraction && `.${fraction}`);
}

function padded(value: number, length: number): string {
  return String(value).padStart(length, '0');
}
