import type { Session } from '../../db/session';
import type { ObjectReport, RunReport } from '../../protocol/jobs';
import { isoTime } from './iso-time';
import { lockKey } from './locks';
import { PER_OBJECT } from './per-object';
import { storable } from './storable';

export const RUNS_LISTED = 50;

const INSERT_RUN = `
  insert into _tidemark.runs (run_id, kind, status, environment, target, started_at, finished_at, error, details, live)
  values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
  on conflict (run_id) do update set`;

type StoredRun = RunReport & { live: Pick<RunReport, 'objects' | 'progress'> | null };

/** A run counts as alive for as long as any session holds it. */
export async function holdRun(session: Session, runId: string): Promise<void> {
  await session.query('select pg_advisory_lock_shared($1)', [runLock(runId)]);
}

/** Records the run as running. The session holds a lock meanwhile, by which others tell a live run from a dead one. */
export async function recordRunStart(session: Session, run: RunReport): Promise<void> {
  await holdRun(session, run.runId);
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
       jsonb_strip_nulls(jsonb_build_object('loadType', "loadType", 'changes', changes, 'comparison', comparison,
         'filter', filter, 'runId', "runId"))
     from jsonb_to_recordset($2) as given (
       name text, "table" text, status text, read bigint, inserted bigint, updated bigint, deleted bigint,
       rejected bigint, seconds numeric, error text, warnings jsonb, "loadType" text, changes jsonb, comparison jsonb,
       filter text, "runId" text)
     on conflict do nothing`,
    [runId, storableJson(objects)],
    PER_OBJECT,
  );
}

/** The newest runs, or the one named. */
export async function readRuns(session: Session, runId: string | undefined): Promise<RunReport[]> {
  const runs = await selectLatest(session, runId);
  for (const [index, run] of runs.entries()) {
    if (run.status !== 'running' || (await isAlive(session, run.runId))) continue;
    // It may have ended properly since it was selected.
    const [latest = run] = await selectLatest(session, run.runId);
    const error = 'Its process ended before the run did. What had not committed was rolled back; run it again.';
    runs[index] = latest.status === 'running' ? { ...latest, status: 'failed', error, progress: undefined } : latest;
  }
  return runs;
}

/** The runs that are steps, or restarts, of this one. */
export function readLinkedRuns(
  session: Session,
  link: 'parentRunId' | 'restartOf',
  runId: string,
): Promise<RunReport[]> {
  return selectRuns(session, `where details ->> '${link}' = $1 order by started_at`, runId);
}

/** Answers whether the run was asked to abort. It never changes the status of a run that is already recorded. */
export async function recordProgress(session: Session, run: RunReport): Promise<boolean> {
  const { rows } = await session.query(`${INSERT_RUN} live = excluded.live returning abort_requested`, [
    ...runValues(run),
    storableJson({ objects: run.objects, progress: run.progress }),
  ]);
  return rows[0]?.abort_requested === 't';
}

export async function recordAbortRequest(session: Session, runId: string): Promise<void> {
  await session.query('update _tidemark.runs set abort_requested = true where run_id = $1', [runId]);
}

async function saveRun(session: Session, run: RunReport): Promise<void> {
  await session.query(
    `${INSERT_RUN} status = excluded.status, finished_at = excluded.finished_at, error = excluded.error, live = null`,
    [...runValues(run), null],
  );
}

function runValues(run: RunReport): (string | null)[] {
  const { runId, kind, status, environment, target, startedAt, finishedAt, error } = run;
  const { batch, parentRunId, stepKey, restartOf, runTime } = run;
  const details = storableJson({ batch, parentRunId, stepKey, restartOf, runTime });
  return [runId, kind, status, environment, target, startedAt, finishedAt, error && storable(error), details];
}

function storableJson(given: object): string {
  return JSON.stringify(given, (_key, value: unknown) => (typeof value === 'string' ? storable(value) : value));
}

function selectLatest(session: Session, runId: string | undefined): Promise<RunReport[]> {
  const clauses = `where $1::text is null or run_id = $1 order by started_at desc limit ${RUNS_LISTED}`;
  return selectRuns(session, clauses, runId ?? null);
}

async function selectRuns(session: Session, clauses: string, runId: string | null): Promise<RunReport[]> {
  const { rows } = await session.query<{ run: string }>(
    `select r.details || jsonb_build_object(
       'runId', run_id, 'kind', kind, 'status', status, 'environment', environment, 'target', target,
       'startedAt', ${isoTime('started_at')}, 'finishedAt', ${isoTime('finished_at')}, 'error', error,
       'live', live,
       'objects', (
         select coalesce(json_agg(
           jsonb_strip_nulls(jsonb_build_object('table', target_table, 'seconds', seconds))
             || (to_jsonb(o) - '{run_id,target_table,seconds,details}'::text[]) || details
           order by name), '[]')
         from _tidemark.run_objects o where o.run_id = r.run_id)) as run
     from _tidemark.runs r ${clauses}`,
    [runId],
  );
  return rows.map((row) => withLiveStatus(JSON.parse(row.run) as StoredRun));
}

function withLiveStatus({ live, ...run }: StoredRun): RunReport {
  // A step's name starts with its number.
  if (run.kind === 'batch') run.objects.sort((a, b) => parseInt(a.name) - parseInt(b.name));
  if (run.status !== 'running') return run;
  const objects = new Map([...(live?.objects ?? []), ...run.objects].map((object) => [object.name, object]));
  return {
    ...run,
    objects: [...objects.values()],
    progress: live?.progress?.filter(({ name }) => !objects.has(name)) ?? [],
  };
}

async function isAlive(session: Session, runId: string): Promise<boolean> {
  const { rows } = await session.query(
    `select pid from pg_locks
     where locktype = 'advisory' and objsubid = 1 and (classid::bigint << 32 | objid::bigint) = $1`,
    [runLock(runId)],
  );
  return rows.length > 0;
}

function runLock(runId: string): string {
  return lockKey('run', runId);
}
