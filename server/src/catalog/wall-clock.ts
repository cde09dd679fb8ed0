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
