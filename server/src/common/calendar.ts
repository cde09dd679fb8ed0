/** Dates as PostgreSQL prints them, and as days from 1970. */

const DAY_MS = 86_400_000;
/** The calendar repeats after these, which brings all of PostgreSQL's years within those of a `Date`. */
const CYCLE = { years: 400, days: 146_097 };

const ZERO = '0'.charCodeAt(0);

/** Counted from 1970. */
export function dayOf(text: string): number | undefined {
  const dash = text.indexOf('-', 1);
  if (dash < 0) return undefined;
  const year = text.endsWith('BC') ? 1 - parseInt(text) : parseInt(text);
  const cycles = Math.floor((year - 2000) / CYCLE.years);
  return (
    Date.UTC(year - cycles * CYCLE.years, pairAt(text, dash + 1) - 1, pairAt(text, dash + 4)) / DAY_MS +
    cycles * CYCLE.days
  );
}

/** The number that two digits make. */
export function pairAt(text: string, index: number): number {
  return (text.charCodeAt(index) - ZERO) * 10 + text.charCodeAt(index + 1) - ZERO;
}

export function dateText(day: number, time: string): string {
  const cycles = Math.floor(day / CYCLE.days);
  const date = new Date((day - cycles * CYCLE.days) * DAY_MS);
  const year = date.getUTCFullYear() + cycles * CYCLE.years;
  const rest = `-${padded(date.getUTCMonth() + 1, 2)}-${padded(date.getUTCDate(), 2)}${time}`;
  return year > 0 ? padded(year, 4) + rest : `${padded(1 - year, 4)}${rest} BC`;
}

export function padded(value: number, length: number): string {
  return String(value).padStart(length, '0');
}
