/**
 * When Temporal wakes a worker for a batch: at each slot, and perhaps at other times, since the target decides what is
 * due. Temporal's own cron differs from the catalog's in days of the month, `L`, `#` and the clocks' jumps.
 */
import type { CalendarSpec, DayOfWeek, Month, ScheduleSpec } from '@temporalio/client';
import { CronPattern } from 'croner';
import { nextSlots, slotsBetween } from '../../catalog/schedules';
import { wallTime } from '../../catalog/wall-clock';
import type { Batch } from '../../catalog/workspace';

type Timing = Pick<Batch, 'schedule' | 'timezone'>;

const WEEK = 7 * 86_400_000;
const WEEKS_AHEAD = 520;
const DAYS: DayOfWeek[] = ['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'];
const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(
  ' ',
) as Month[];

export function wakesOf(timing: Timing, now: Date): ScheduleSpec {
  const { schedule = '', timezone } = timing;
  if (schedule.includes(':')) {
    // Temporal counts in whole seconds, and must not come early.
    const calendars = nextSlots(timing, now, 1).map((slot) => on(Math.ceil(slot.getTime() / 1000) * 1000));
    return { calendars, timezone: 'UTC' };
  }
  const jumps = forwardJumps(timezone, now.getTime());
  const moved = jumps.filter((jump) => slotsBetween(timing, new Date(jump - 1), new Date(jump)).length > 0);
  return { calendars: [recurring(schedule), ...moved.map((jump) => on(wallTime(jump, timezone)))], timezone };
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

function on(wall: number): CalendarSpec {
  const time = new Date(wall);
  return {
    year: time.getUTCFullYear(),
    month: MONTHS[time.getUTCMonth()],
    dayOfMonth: time.getUTCDate(),
    hour: time.getUTCHours(),
    minute: time.getUTCMinutes(),
    second: time.getUTCSeconds(),
  };
}

function forwardJumps(timezone: string, from: number): number[] {
  const offset = (instant: number): number => wallTime(instant, timezone) - instant;
  const jumps: number[] = [];
  for (let week = 0; week < WEEKS_AHEAD; week++) {
    let [low, high] = [from + week * WEEK, from + (week + 1) * WEEK];
    const before = offset(low);
    if (offset(high) <= before) continue;
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (offset(middle) === before) low = middle;
      else high = middle;
    }
    jumps.push(high);
  }
  return jumps;
}
