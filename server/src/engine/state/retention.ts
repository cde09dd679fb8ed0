/** Removes the runs and the rejected rows that are past `historyRetention`, but for those that later work goes by. */
import type { Session } from '../../db/common/session';
import { lockKey, unlessLocked } from '../target/locks';
import { REJECT_DIGEST } from './rejects';
import { listRunning } from './runs';

const CUTOFF = 'now() - make_interval(secs => $1)';

/** A merge that failed for its rejects fails until they are dealt with, and a keyless load knows rows by its last ones. */
const EXPIRE_REJECTS = `
  with expired as (
    delete from _tidemark.rejects r where rejected_at < ${CUTOFF}
      and not exists (select from _tidemark.outcomes where (kind, name, status) = ('merge', r.object, 'failed'))
      and not exists (select from _tidemark.tables where last_load ->> 'fullRunId' = r.run_id)
    returning object, run_id, ${REJECT_DIGEST} as digest)
  insert into _tidemark.expired_rejects
  select distinct e.object, digest from expired e join _tidemark.run_objects o on (o.run_id, o.name) = (e.run_id, e.object)
  join _tidemark.outcomes l on (l.kind, l.name) = ('load', e.object) where o.status = 'succeeded'
  on conflict do nothing`;

/** A restart needs all the attempts at its batch's latest slot, with their steps. */
const EXPIRE_RUNS = `
  with unfinished as (
    select run_id, details from _tidemark.runs where run_id in (select jsonb_array_elements_text($2))
    union all (
      select run_id, details from (
        select distinct on (details ->> 'batch') * from _tidemark.runs where kind = 'batch'
        order by details ->> 'batch', started_at desc) as latest where status <> 'succeeded')),
  kept as (
    select run_id from unfinished
    union select r.run_id from _tidemark.runs r join unfinished u
      on r.details -> 'batch' = u.details -> 'batch' and r.details -> 'runTime' = u.details -> 'runTime'),
  expired as (
    select run_id from _tidemark.runs r where coalesce(finished_at, started_at) < ${CUTOFF}
      and not exists (select from kept where kept.run_id in (r.run_id, r.details ->> 'parentRunId'))),
  objects as (delete from _tidemark.run_objects where run_id in (select run_id from expired))
  delete from _tidemark.runs where run_id in (select run_id from expired)`;

export function expireHistory(session: Session, seconds: number): Promise<void> {
  return unlessLocked(session, lockKey('retention'), async () => {
    const { alive } = await listRunning(session);
    await session.transaction(async () => {
      await session.query(EXPIRE_REJECTS, [String(seconds)]);
      await session.query(EXPIRE_RUNS, [String(seconds), JSON.stringify(alive)]);
    });
  });
}
