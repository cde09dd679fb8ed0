import { dateText, dayOf, padded, pairAt } from '../../common/calendar';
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

const DAY_MICROS = 86_400_000_000n;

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

function microsOf(text: string): number {
  const colon = text.indexOf(':');
  const minutes = pairAt(text, colon - 2) * 60 + pairAt(text, colon + 1);
  return minutes * 60e6 + Math.round(parseFloat(text.slice(colon + 4)) * 1e6);
}

function clockText(micros: number): string {
  const seconds = Math.floor(micros / 1e6);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = padded(micros % 1e6, 6).replace(/0{1,6}$/, '');
  return parts.map((part) => padded(part, 2)).join(':') + (fraction && `.${fraction}`);
}
