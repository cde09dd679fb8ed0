import type { Batch } from '../../../catalog/model/workspace';
import { nextSlots, slotsBetween } from '../../../catalog/schema/schedules';
import type { Session } from '../../../db/common/session';
import { settledUntil } from '../../state/batch-slots';

const MINUTE = 60_000;

/** The slot that is due, if any, and the time up to which the target has slots as dealt with. */
export async function dueSlot(session: Session, batch: Batch, now: Date): Promise<{ slot?: Date; until: Date }> {
  const until = await settledUntil(session, batch, firstLook(batch, now));
  return { slot: latestSlot(batch, until, now), until };
}

/** A new cron schedule owes nothing for the past, but a single date is kept however late. */
function firstLook(batch: Batch, now: Date): Date {
  const once = nextSlots(batch, new Date(0), 2).length === 1;
  return new Date(once ? 0 : now.getTime() - MINUTE);
}

/** Looks ever further back, so that a long outage does not have all its slots listed. */
export function latestSlot(batch: Batch, after: Date, now: Date): Date | undefined {
  for (let span = MINUTE; ; span *= 8) {
    const from = Math.max(after.getTime(), now.getTime() - span);
    const slot = slotsBetween(batch, new Date(from), now).at(-1);
    if (slot || from === after.getTime()) return slot;
  }
}
