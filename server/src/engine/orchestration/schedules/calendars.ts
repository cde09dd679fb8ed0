/**
 * When Temporal wakes a worker for a batch: at each slot, and perhaps at other times, since the target decides what is
 * due. Temporal's own cron differs from the catalog's in days of the month, `L`, `#` and the clocks' jumps.
 */
import type { CalendarSpec, DayOfWeek, IntervalSpec, Month, ScheduleSpec } from '@temporalio/client';
import { CronPattern } from 'croner';
import type { Batch } from '../../../catalog/model/workspace';
import { nextSlots, slotsBetween } from '../../../catalog/schema/schedules';
import { wallTime } from '../../../common/time-zones';

type Timing = Pick<Batch, 'schedule' | 'timezone'>;

const WEEK = 7 * 86_400_000;
const WEEKS_AHEAD = 520;
const MOST_MOVED = 100;
const DAYS: DayOfWeek[] = ['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'];
const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(
  ' ',
) as Month[];

export function wakesOf(timing: Timing, now: Date): ScheduleSpec {
  const { schedule = '', timezone } = timing;
  if (schedule.includes(':')) return { intervals: nextSlots(timing, now, 1).map(onceAt) };
  const moved: Date[] = [];
  // Temporal leaves out a skipped hour, and may take the second pass of a repeated one.
  for (const { at, repeats } of jumps(timezone, now.getTime())) {
    if (moved.length < MOST_MOVED) moved.push(...slotsBetween(timing, new Date(at - repeats - 1), new Date(at)));
  }
  return { calendars: [recurring(schedule)], intervals: moved.slice(0, MOST_MOVED).map(onceAt), timezone };
}

function recurring(schedule: string): CalendarSpec {
  const pattern = new CronPattern(schedule.trim());
  const set = (flags: number[]): number[] => flags.flatMap((flag, index) => (flag ? index : []));
  const isByDate =
    pattern.starDOW && !pattern.lastDayOfMonth && !pattern.lastWeekday && !pattern.nearestWeekdays.some(Boolean);
  return {
    second: set(pattern.second),
    minute: set(pattern.minute),
    hour: set(pattern.hour),
    dayOfMonth: isByDate ? set(pattern.day).map((day) => day + 1) : '*',
    dayOfWeek: pattern.starDOM ? DAYS.filter((_, day) => pattern.dayOfWeek[day]) : '*',
    month: MONTHS.filter((_, month) => pattern.month[month]),
  };
}

/** Intervals count whole seconds from 1970, in no zone, so this one first ends at the slot, and not before it. */
function onceAt(slot: Date): IntervalSpec {
  return { every: Math.ceil(slot.getTime() / 1000) * 1000 };
}

/** `repeats` is how far the clocks go back, if they do. */
function* jumps(timezone: string, from: number): Generator<{ at: number; repeats: number }> {
  const offset = (instant: number): number => wallTime(instant, timezone) - instant;
  for (let week = 0; week < WEEKS_AHEAD; week++) {
    let [low, high] = [from + week * WEEK, from + (week + 1) * WEEK];
    const before = offset(low);
    if (offset(high) === before) continue;
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (offset(middle) === before) low = middle;
      else high = middle;
    }
    yield { at: high, repeats: Math.max(0, before - offset(high)) };
  }
}
