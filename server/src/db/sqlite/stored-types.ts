/** Chooses a field's type by what it holds, since SQLite lets any field hold anything. */

export type TimeKind = 'date' | 'timestamp' | 'timestamptz';

const TIME =
  /^(?!0000)(\d{4})-(\d\d)-(\d\d)([T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,6}0{0,6})?)?( ?(?:Z|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?))?)?$/;
const DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export const TIME_TYPES: Record<TimeKind, string> = {
  date: 'date',
  timestamp: 'timestamp without time zone',
  timestamptz: 'timestamp with time zone',
};

/** Undefined for a text that PostgreSQL would refuse or round. */
export function timeKind(text: string): TimeKind | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3])];
  const leapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (day < 1 || day > (DAYS[month - 1] ?? 0) + Number(leapDay)) return undefined;
  return match[5] ? 'timestamptz' : match[4] ? 'timestamp' : 'date';
}

/** `stored` holds what `typeof` or `timeKind` says of each value but NULL. */
export function targetTypeOf(declared: string, stored: string[]): string {
  const expected = declaredType(declared);
  const only = (...kinds: string[]): boolean => stored.every((kind) => kinds.includes(kind));
  if (stored.length === 0) return expected ?? 'text';
  if (only('blob')) return 'bytea';
  if (only('integer')) return expected === 'numeric' ? expected : 'bigint';
  if (only('real') && expected !== 'numeric' && expected !== 'bigint') return 'double precision';
  if (only('integer', 'real')) return 'numeric';
  if (only('date') && expected !== TIME_TYPES.timestamp) return TIME_TYPES.date;
  if (only('date', 'timestamp')) return TIME_TYPES.timestamp;
  return only('date', 'timestamp', 'timestamptz') ? TIME_TYPES.timestamptz : 'text';
}

function declaredType(declared: string): string | undefined {
  if (/int|bool/i.test(declared)) return 'bigint';
  if (/blob/i.test(declared)) return 'bytea';
  if (/real|floa|doub/i.test(declared)) return 'double precision';
  if (/datetime|timestamp/i.test(declared)) return TIME_TYPES.timestamp;
  if (/date/i.test(declared)) return TIME_TYPES.date;
  return /num|dec|money/i.test(declared) ? 'numeric' : undefined;
}
