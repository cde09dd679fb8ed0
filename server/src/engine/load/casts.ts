import { quoteText } from '../../sql/quote';
import { comparable, isFloat, isNumber, isText, TIMESTAMP, TIMESTAMPTZ, typeParts, unconstrained } from './types';

const ZONELESS_TEXT = '^ *[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([ T][0-9:.]+)? *$';
/** PostgreSQL would guess which number is the month, or take the time of the load. */
const GUESSED_DATE = '^ *([0-9]{1,2}[./-][0-9]{1,2}[./-]|now|today|tomorrow|yesterday)';

/** SQL for `value` as another type. A zoneless time is taken to be in `timezone`. */
export function cast(value: string, from: string, to: string, timezone: string): string {
  if (from === to) return value;
  const [source, target] = [typeParts(from), typeParts(to)];
  if (!source.array && target.base === TIMESTAMPTZ && (source.base === TIMESTAMP || source.base === 'date')) {
    return `(${value}::timestamp at time zone ${quoteText(timezone)})::${to}`;
  }
  if (!source.array && !target.array && target.base === TIMESTAMPTZ && isText(from)) {
    const zoneless = cast(value, TIMESTAMP, to, timezone);
    return `(case when ${value} ~ '${ZONELESS_TEXT}' then ${zoneless} else ${value}::${to} end)`;
  }
  if (from === 'boolean' && isNumber(to)) return `${value}::integer::${to}`;
  // Through text otherwise: every type has that cast, and a float's direct cast to numeric keeps only 15 digits.
  const direct = isNumber(from) && isNumber(to) ? !isFloat(from) || isFloat(to) : isText(from) || isText(to);
  return direct && source.array === target.array ? `${value}::${to}` : `${value}::text::${to}`;
}

/**
 * SQL that is true where `cast` keeps the value, and false where it would round or cut it, which PostgreSQL does
 * without a word. It raises an error where the cast does.
 */
export function fits(value: string, from: string, to: string, timezone: string): string {
  const converted = cast(value, from, to, timezone);
  // Asking for jsonb is asking for its own spelling of the same document.
  if (from === 'json' && to === 'jsonb') return `(${converted} is null) = (${value} is null)`;
  if (!isText(from)) {
    const back =
      typeParts(to).base === TIMESTAMPTZ && typeParts(from).base !== TIMESTAMPTZ
        ? `(${converted} at time zone ${quoteText(timezone)})`
        : cast(converted, to, unconstrained(from), timezone);
    return `${comparable(back, from)} is not distinct from ${comparable(value, from)}`;
  }
  // Text has no value of its own to come back to, so compare with the type that keeps most of what it says.
  const { base, array } = typeParts(to);
  if (isFloat(to)) {
    const exact = array ? 'numeric[]' : 'numeric';
    return `${cast(converted, to, exact, timezone)} is not distinct from ${cast(value, from, exact, timezone)}`;
  }
  const fullest = !array && (base === 'date' || base === TIMESTAMP) ? TIMESTAMPTZ : unconstrained(to);
  const whole = cast(value, from, fullest, base === TIMESTAMPTZ ? timezone : 'UTC');
  const same = `${comparable(`${converted}::${fullest}`, to)} is not distinct from ${comparable(whole, to)}`;
  const dated = !array && (base === 'date' || base === TIMESTAMP || base === TIMESTAMPTZ);
  return dated ? `(${same} and coalesce(${value} !~* '${GUESSED_DATE}', true))` : same;
}
