/** Which names of time zones a source may have, and how PostgreSQL has to be told them. */

/** `AT TIME ZONE` takes these for abbreviations, which have no summer time. The tz database links them to these. */
const ALSO_ABBREVIATIONS: Record<string, string> = {
  CET: 'Europe/Brussels',
  MET: 'Europe/Brussels',
  EET: 'Europe/Athens',
  WET: 'Europe/Lisbon',
};

/** The tz database's names of three letters. */
const SHORT_NAMES = [...Object.keys(ALSO_ABBREVIATIONS), ...'EST MST HST GMT UCT UTC PRC ROC ROK'.split(' ')];
const WITHDRAWN = /^(SystemV\/.*|US\/Pacific-New|Canada\/East-Saskatchewan)$/i;

/** The `TimeZone` setting takes hours or an interval as east of Greenwich, and `AT TIME ZONE` as west of it. */
const HOURS = /^[+-]?(?:\d+\.?\d*|\.\d+)$/;
const INTERVAL = /^interval *'([+-]?)(\d+):(\d+)(?::00)?'$/i;

/** For a name that `Intl` takes. It also has some of its own, such as `PST` and `IST`, which no database has as zones. */
export function isDatabaseZone(zone: string): boolean {
  return /^[a-z]{3}$/i.test(zone) ? SHORT_NAMES.includes(zone.toUpperCase()) : !WITHDRAWN.test(zone);
}

/** A zone as the `TimeZone` setting takes it, spelt so that `AT TIME ZONE` takes it for the same one. */
export function unambiguousZone(zone: string): string {
  if (HOURS.test(zone)) return fixedZone(Math.round(Number(zone) * 3600));
  const [, sign, hours, minutes] = INTERVAL.exec(zone) ?? [];
  if (hours) return fixedZone((sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes)));
  return ALSO_ABBREVIATIONS[zone.toUpperCase()] ?? zone;
}

/** The zone that is always `offset` seconds ahead of UTC. PostgreSQL has the sign the other way round, as POSIX does. */
export function fixedZone(offset: number): string {
  if (offset === 0) return 'UTC';
  return `UTC${offset > 0 ? '-' : '+'}${new Date(Math.abs(offset) * 1000).toISOString().slice(11, 16)}`;
}

/** Between instants and what a zone's clocks show. Both are milliseconds; a wall time is counted as if it were UTC. */

const DAY = 86_400_000;

const formats = new Map<string, Intl.DateTimeFormat>();

export function wallTime(instant: number, timeZone: string): number {
  // A process's first format is slow to make, and checking a schedule needs no other zone.
  if (timeZone === 'UTC') return instant;
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+\u2212-])(\d\d):(\d\d)/.exec(format.format(instant)) ?? [];
  return instant + (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** The first instant at which the clocks show this time; where they skip it, the instant of their jump. */
export function firstInstant(wall: number, timeZone: string): number {
  const candidates = [wall - DAY, wall + DAY].map((near) => wall - (wallTime(near, timeZone) - near));
  let [low, high] = [Math.min(...candidates), Math.max(...candidates)];
  if (low === high || wallTime(low, timeZone) === wall) return low;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (wallTime(middle, timeZone) < wall) low = middle;
    else high = middle;
  }
  return high;
}
