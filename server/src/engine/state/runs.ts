import type { Session } from '../../db/session';
import type { ObjectReport, RunReport } from '../../protocol/jobs';
import { isoTime } from './iso-time';
import { lockKey } from './locks';
import { storable } from './storable';

const RUNS_LISTED = 50;

/** Records the run as running. The session holds a lock meanwhile, by which others tell a live run from a dead one. */
export async function recordRunStart(session: Session, run: RunReport): Promise<void> {
  await session.query('select pg_advisory_lock($1)', [runLock(run.runId)]);
  await saveRun(session, run);
}

export async function recordRunEnd(session: Session, run: RunReport): Promise<void> {
  await session.transaction(async () => {
    await saveRun(session, run);
    await recordObjects(session, run.runId, run.objects);
  });
}

/** A result that is already there stays: it committed with the object's rows, even if the answer to that was lost. */
export async function recordObjects(session: Session, runId: string, objects: ObjectReport[]): Promise<void> {
  await session.query(
    `insert into _tidemark.run_objects
     select $1, name, "table", status, read, inserted, updated, deleted, rejected, seconds, error, warnings,
       jsonb_strip_nulls(jsonb_build_object('loadType', "loadType", 'changes', changes, 'comparison', comparison))
     from jsonb_to_recordset($2) as given (
       name text, "table" text, status text, read bigint, inserted bigint, updated bigint, deleted bigint,
       rejected bigint, seconds numeric, error text, warnings jsonb, "loadType" text, changes jsonb, comparison jsonb)
     on conflict do nothing`,
    [runId, JSON.stringify(objects, (_key, value: unknown) => (typeof value === 'string' ? storable(value) : value))],
  );
}

/** The newest runs, or the one named. */
export async function readRuns(session: Session, runId: string | undefined): Promise<RunReport[]> {
  const runs = await selectRuns(session, runId);
  for (const [index, run] of runs.entries()) {
    if (run.status !== 'running' || (await isAlive(session, run.runId))) continue;
    // It may have ended properly since it was selected.
    const [latest = run] = await selectRuns(session, run.runId);
    const error = 'Its process ended before the run did. What had not committed was rolled back; run it again.';
    runs[index] = latest.status === 'running' ? { ...latest, status: 'failed', error } : latest;
  }
  return runs;
}

async function saveRun(session: Session, run: RunReport): Promise<void> {
  await session.query(
    `insert into _tidemark.runs (run_id, kind, status, environment, target, started_at, finished_at, error)
     values ($1, $2, $3, $4, $5, $6, $7, $8)
     on conflict (run_id) do update
     set status = excluded.status, finished_at = excluded.finished_at, error = excluded.error`,
    [run.runId, run.kind, run.status, run.environment, run.target, run.startedAt, run.finishedAt, run.error],
  );
}

async function selectRuns(session: Session, runId: string | undefined): Promise<RunReport[]> {
  const { rows } = await session.query<{ run: string }>(
    `select json_build_object(
       'runId', run_id, 'kind', kind, 'status', status, 'environment', environment, 'target', target,
       'startedAt', ${isoTime('started_at')}, 'finishedAt', ${isoTime('finished_at')}, 'error', error,
       'objects', (
         select coalesce(json_agg(
           jsonb_strip_nulls(jsonb_build_object('table', target_table, 'seconds', seconds))
             || (to_jsonb(o) - '{run_id,target_table,seconds,details}'::text[]) || details
           order by name), '[]')
         from _tidemark.run_objects o where o.run_id = r.run_id)) as run
     from _tidemark.runs r
     where $1::text is null or run_id = $1
     order by started_at desc limit ${RUNS_LISTED}`,
    [runId ?? null],
  );
  return rows.map((row) => JSON.parse(row.run) as RunReport);
}

async function isAlive(session: Session, runId: string): Promise<boolean> {
  const { rows } = await session.query('select pg_try_advisory_xact_lock_shared($1) as free', [runLock(runId)]);
  return rows[0]?.free !== 't';
}

function runLock(runId: string): string {
  return lockKey('run', runId);
}
