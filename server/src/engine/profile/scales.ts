import { INTEGER_DIGITS, isFloat, isText, TIMESTAMP, TIMESTAMPTZ, typeParts } from '../load/types';

/** What a field's mean and histogram are over. */
export type Scale = 'integer' | 'number' | 'length' | 'date' | 'time' | 'timestamp' | 'timestamptz';

/** Scales with nothing between two neighbours, so that their buckets have whole widths. */
export const WHOLE_SCALES: Scale[] = ['integer', 'length', 'date'];

/** Of the last timestamp. PostgreSQL rounds its epoch up, to one that no timestamp has. */
const LAST_EPOCH = '9224318015999.999999';

/** The scale of a type, and SQL for the place of `value` on it. NaN and the infinities have none. */
export function placeOnScale(value: string, type: string): { scale: Scale; place: string } | undefined {
  const { base, array } = typeParts(type);
  if (array) return undefined;
  if (INTEGER_DIGITS.has(base)) return { scale: 'integer', place: value };
  if (isText(base) || base === 'bytea') return { scale: 'length', place: `length(${value})` };
  if (base === 'time without time zone') return { scale: 'time', place: `extract(epoch from ${value})` };
  const ifFinite = (place: string): string =>
    `case when ${value} > '-infinity' and ${value} < 'infinity' then ${place} end`;
  if (base === 'numeric') return { scale: 'number', place: ifFinite(value) };
  // A float's direct cast drops digits. As numerics, the squares of the largest floats do not overflow.
  if (isFloat(base)) return { scale: 'number', place: ifFinite(`${value}::text::numeric`) };
  if (base === 'date') return { scale: 'date', place: ifFinite(`${value} - date '1970-01-01'`) };
  if (base !== TIMESTAMP && base !== TIMESTAMPTZ) return undefined;
  const place = ifFinite(`least(extract(epoch from ${value}), ${LAST_EPOCH})`);
  return { scale: base === TIMESTAMP ? 'timestamp' : 'timestamptz', place };
}

/** SQL for the text of the value at `place`, on the scale that the column `scale` names. */
export function valueAt(place: string): string {
  const days = `div(${place}, 86400)`;
  const stamp = `date '1970-01-01' + ${days}::integer + make_interval(secs => ${place} - ${days} * 86400)`;
  return `case scale
    when 'date' then (date '1970-01-01' + ${place}::integer)::text
    when 'time' then make_interval(secs => ${place})::text
    when 'timestamp' then (${stamp})::text
    when 'timestamptz' then (${stamp})::timestamptz::text
    else ${numberText(place)} end`;
}

/** SQL for a numeric's text, with an exponent where it would be too long to read. */
export function numberText(number: string): string {
  const plain = `trim_scale(${number})::text`;
  return `case when length(${plain}) <= 60 then ${plain} else ltrim(to_char(${number}, '9.999999999999999EEEE')) end`;
}
