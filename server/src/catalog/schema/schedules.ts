/** When a batch is due. Slots in an hour that the clocks skip become one, at the jump; a repeated hour counts once. */
import { Cron } from 'croner';
import { firstInstant, wallTime } from '../../common/time-zones';
import type { Batch } from '../model/workspace';

type Timing = Pick<Batch, 'schedule' | 'timezone'>;

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(?:(Z)|([+-]\d\d):?(\d\d)?)?$/i;

/** Not so for a cron expression that never comes true, such as one for 30 February. */
export function isSchedule(text: string): boolean {
  return nextSlots({ schedule: text, timezone: 'UTC' }, new Date(0), 1).length > 0;
}

/** Those later than `after`, up to and including `until`. */
export function slotsBetween(batch: Timing, after: Date, until: Date): Date[] {
  const found: Date[] = [];
  for (const slot of slotsAfter(batch, after.getTime())) {
    if (slot > until.getTime()) break;
    found.push(new Date(slot));
  }
  return found;
}

/** The first ones later than `from`. */
export function nextSlots(batch: Timing, from: Date, count: number): Date[] {
  const found: Date[] = [];
  for (const slot of count > 0 ? slotsAfter(batch, from.getTime()) : []) {
    if (found.push(new Date(slot)) >= count) break;
  }
  return found;
}

function* slotsAfter({ schedule, timezone }: Timing, after: number): Generator<number> {
  if (schedule === undefined) return;
  if (schedule.includes(':')) {
    const slot = dateTime(schedule.trim(), timezone);
    if (slot > after) yield slot;
    return;
  }
  const cron = parseCron(schedule);
  let last = after;
  for (let wall = cron?.nextRun(new Date(wallTime(after, timezone))); wall; wall = cron?.nextRun(wall)) {
    const slot = firstInstant(wall.getTime(), timezone);
    if (slot <= last) continue;
    last = slot;
    yield slot;
  }
}

/** Runs on wall times, so that daylight saving is decided here alone. */
function parseCron(text: string): Cron | undefined {
  try {
    const cron = new Cron(text.trim(), { utcOffset: 0 });
    return cron.nextRun(new Date(0)) ? cron : undefined;
  } catch {
    return undefined;
  }
}

/** NaN where the text is no date-time. */
export function dateTime(text: string, timezone: string): number {
  const [, day, time, seconds = ':00', utc, hours, minutes = '00'] = DATE_TIME.exec(text) ?? [];
  if (day === undefined || time === undefined) return NaN;
  const local = `${day}T${time}${seconds}`;
  const wall = Date.parse(`${local}Z`);
  // The parser takes 30 February for a day in March.
  if (Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(day)) return NaN;
  if (hours !== undefined) return Date.parse(`${local}${hours}:${minutes}`);
  return utc === undefined ? firstInstant(wall, timezone) : wall;
}
