import type { Batch } from '../../catalog/model/workspace';
import type { Session } from '../../db/common/session';
import { isoTime } from '../target/sql';

/** The time up to which the slots of this schedule are dealt with. One that is new starts from `initial`. */
export async function settledUntil(session: Session, batch: Batch, initial: Date): Promise<Date> {
  const { rows } = await session.query<{ until: string }>(
    `insert into _tidemark.batch_slots as slots values ($1, $2, $3)
     on conflict (batch, schedule) do update set settled_until = slots.settled_until
     returning ${isoTime('settled_until')} as until`,
    [batch.name, timingOf(batch), initial.toISOString()],
  );
  return new Date(rows[0]?.until ?? initial);
}

/** Whether a scheduler has brought this schedule to this target. */
export async function isKnownSchedule(session: Session, batch: Batch): Promise<boolean> {
  const sql = 'select from _tidemark.batch_slots where batch = $1 and schedule = $2';
  return (await session.query(sql, [batch.name, timingOf(batch)])).count > 0;
}

/** It counts for the batch's other schedules too, which a scheduler with an older catalog may still follow. */
export async function claimSlot(session: Session, batch: Batch, slot: Date): Promise<void> {
  await session.query('update _tidemark.batch_slots set settled_until = greatest(settled_until, $2) where batch = $1', [
    batch.name,
    slot.toISOString(),
  ]);
}

export function timingOf({ schedule, timezone }: Batch): string {
  return `${schedule} ${timezone}`;
}
