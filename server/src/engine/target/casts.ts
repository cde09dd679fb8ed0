import { quoteText } from '../../sql/quote';
import { comparable, isFloat, isNumber, isText, TIMESTAMP, TIMESTAMPTZ, typeParts, unconstrained } from './types';

const DATE_WORDS =
  't|[ap]m|bc|ad|at|on|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*';
/** Has no plus sign, and no word that could be a zone. */
const NO_ZONE_NAMED = `^([-0-9:./,[:space:]]|${DATE_WORDS})*$`;
const MINUS_ZERO = '-0[0:]*[[:space:]]*$';
/** PostgreSQL would guess which number is the month, or take the time of the load. */
const GUESSED_DATE = '^ *([0-9]{1,2}[./-][0-9]{1,2}[./-]|now|today|tomorrow|yesterday)';
const DOCUMENTS = ['json', 'jsonb', 'xml'];

/** SQL for `value` as another type. A zoneless time is taken to be in `timezone`. */
export function cast(value: string, from: string, to: string, timezone: string): string {
  if (from === to) return value;
  const [source, target] = [typeParts(from), typeParts(to)];
  if (!source.array && target.base === TIMESTAMPTZ && (source.base === TIMESTAMP || source.base === 'date')) {
    return `(${value}::timestamp at time zone ${quoteText(timezone)})::${to}`;
  }
  if (!source.array && !target.array && target.base === TIMESTAMPTZ && isText(from)) {
    const zoneless = cast(value, TIMESTAMP, to, timezone);
    // Any offset but zero shows in the value. A minus alone could be the date's.
    const noOffset = `${value}::timestamp::timestamptz = ${value}::timestamptz and ${value} !~ '${MINUS_ZERO}'`;
    return `(case when ${value} ~* '${NO_ZONE_NAMED}' and ${noOffset} then ${zoneless} else ${value}::${to} end)`;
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

/** As `cast`, for a type that the catalog asks for. */
export function convert(value: string, from: string, to: string, timezone: string): string {
  return cast(...decoded(value, from, to), to, timezone);
}

/** As `fits`, for `convert`. */
export function converts(value: string, from: string, to: string, timezone: string): string {
  const [meaning, type] = decoded(value, from, to);
  // Decoding is then all that can fail.
  return type === to ? `(${meaning} is null) = (${value} is null)` : fits(meaning, type, to, timezone);
}

/** What bytes or bits mean to someone who asks for `to`, and its type. A cast would take their hex or binary digits. */
function decoded(value: string, from: string, to: string): [value: string, type: string] {
  const [source, target] = [typeParts(from), typeParts(to)];
  if (source.array || target.array) return [value, from];
  const text = `(convert_from(${value}, 'UTF8') collate "default")`;
  if (from === 'bytea' && to === 'uuid') {
    return [`(case when length(${value}) = 16 then encode(${value}, 'hex') else ${text} end)`, 'text'];
  }
  if (from === 'bytea' && (isText(to) || DOCUMENTS.includes(to))) return [text, 'text'];
  if (unconstrained(from) === 'bit varying' && (to === 'boolean' || isNumber(to))) {
    // More than 64 bits that count make a text that is no number, and so an error.
    const digits = `ltrim(${value}::text, '0')`;
    const unsigned = `mod(lpad(${digits}, 64, '0')::bit(64)::bigint + ${2n ** 64n}, ${2n ** 64n})::text`;
    return [`(case when length(${digits}) > 64 then 'b' || ${digits} else ${unsigned} end)::numeric`, 'numeric'];
  }
  return [value, from];
}
