import type { Session } from '../../db/common/session';
import type { ObjectReport, RunReport } from '../../protocol/runs';
import { holdersOf, lockKey } from '../target/locks';
import { isoTime, PER_OBJECT, storable } from '../target/sql';
import { readPartProgress } from './run-parts';

export const RUNS_LISTED = 50;

const INSERT_RUN = `
  insert into _tidemark.runs (run_id, kind, status, environment, target, started_at, finished_at, error, details, live)
  values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
  on conflict (run_id) do`;

type StoredRun = RunReport & { live: Pick<RunReport, 'objects' | 'progress'> | null };

/** A run counts as alive for as long as any session holds it. */
export async function holdRun(session: Session, runId: string): Promise<void> {
  await session.query('select pg_advisory_lock_shared($1)', [runLock(runId)]);
}

/** Records the run as running. The session holds a lock meanwhile, by which others tell a live run from a dead one. */
export async function recordRunStart(session: Session, run: RunReport): Promise<void> {
  await holdRun(session, run.runId);
  await session.query(`${INSERT_RUN} nothing`, [...runValues(run), null]);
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
         'filter', filter, 'runId', "runId", 'failure', failure, 'method', method,
         'methodReason', "methodReason"))
     from jsonb_to_recordset($2) as given (
       name text, "table" text, status text, read bigint, inserted bigint, updated bigint, deleted bigint,
       rejected bigint, seconds numeric, error text, warnings jsonb, "loadType" text, changes jsonb, comparison jsonb,
       filter text, "runId" text, failure jsonb,
       method text, "methodReason" text)
     on conflict do nothing`,
    [runId, storableJson(objects)],
    PER_OBJECT,
  );
}

/**
 * The one named, or else those that are running and the latest to end. One that was given to Temporal needs no process
 * to be alive.
 */
export async function readRuns(session: Session, runId: string | undefined): Promise<RunReport[]> {
  const runs = await (runId === undefined ? selectListed(session) : selectRun(session, runId));
  for (const [index, run] of runs.entries()) {
    if (run.status === 'running' && run.workflow) run.progress = await readPartProgress(session, run.runId);
    if (run.status !== 'running' || run.workflow || (await isHeld(session, run.runId))) continue;
    // It may have ended properly since it was selected.
    const [latest = run] = await selectRun(session, run.runId);
    const error = 'Its process ended before the run did. What had not committed was rolled back; run it again.';
    runs[index] = latest.status === 'running' ? { ...latest, status: 'failed', error, progress: undefined } : latest;
  }
  return runs;
}

/** The steps' runs of a batch's run. */
export function readStepRuns(session: Session, runId: string): Promise<RunReport[]> {
  return selectRuns(session, `where details ->> 'parentRunId' = $1 order by started_at`, runId);
}

/** The last run of the same batch to follow this one. A restart follows it whatever the machines' clocks say. */
export async function readLaterBatchRun(session: Session, runId: string): Promise<RunReport | undefined> {
  const [later] = await selectRuns(
    session,
    `where kind = 'batch' and exists (
       select from _tidemark.runs earlier
       where earlier.run_id = $1 and earlier.details ->> 'batch' = r.details ->> 'batch'
         and (r.details ->> 'restartOf' = $1
           or r.started_at > earlier.started_at and r.run_id is distinct from earlier.details ->> 'restartOf'))
     order by started_at desc limit 1`,
    runId,
  );
  return later;
}

/** The batch's runs whose end is not recorded, alive or not. */
export function unendedBatchRuns(session: Session, batch: string): Promise<RunReport[]> {
  return selectRuns(session, `where status = 'running' and kind = 'batch' and details ->> 'batch' = $1`, batch);
}

/** Also where the target has no state at all. */
export async function isRecorded(session: Session, runId: string): Promise<boolean> {
  const { rows } = await session.query(`select to_regclass('_tidemark.runs') as runs`);
  if (!rows[0]?.runs) return false;
  return (await session.query('select from _tidemark.runs where run_id = $1', [runId])).count > 0;
}

/** Answers whether the run was asked to abort. It never changes the status of a run that is already recorded. */
export async function recordProgress(session: Session, run: RunReport): Promise<boolean> {
  const { rows } = await session.query(`${INSERT_RUN} update set live = excluded.live returning abort_requested`, [
    ...runValues(run),
    storableJson({ objects: run.objects, progress: run.progress }),
  ]);
  return rows[0]?.abort_requested === 't';
}

export async function recordAbortRequest(session: Session, runId: string): Promise<void> {
  await session.query('update _tidemark.runs set abort_requested = true where run_id = $1', [runId]);
}

export async function isAbortRequested(session: Session, runId: string): Promise<boolean> {
  return (await session.query('select from _tidemark.runs where run_id = $1 and abort_requested', [runId])).count > 0;
}

/** Whether one of these runs has ended, or was asked to abort. */
export async function mustStop(session: Session, runIds: string[]): Promise<boolean> {
  const { count } = await session.query(
    `select from _tidemark.runs join jsonb_array_elements_text($1) as given (run_id) using (run_id)
     where abort_requested or status <> 'running'`,
    [JSON.stringify(runIds)],
  );
  return count > 0;
}

export async function recordRunError(session: Session, runId: string, error: string): Promise<void> {
  await session.query('update _tidemark.runs set error = $2 where run_id = $1', [runId, storable(error)]);
}

export async function saveRun(session: Session, run: RunReport): Promise<void> {
  await session.query(
    `${INSERT_RUN} update set status = excluded.status, finished_at = excluded.finished_at, error = excluded.error,
       details = runs.details || excluded.details, live = null`,
    [...runValues(run), null],
  );
}

function runValues(run: RunReport): (string | null)[] {
  const { runId, kind, status, environment, target, startedAt, finishedAt, error } = run;
  const { batch, parentRunId, stepKey, restartOf, runTime, workflow, failure } = run;
  const details = storableJson({ batch, parentRunId, stepKey, restartOf, runTime, workflow, failure });
  return [runId, kind, status, environment, target, startedAt, finishedAt, error && storable(error), details];
}

function storableJson(given: object): string {
  return JSON.stringify(given, (_key, value: unknown) => (typeof value === 'string' ? storable(value) : value));
}

function selectRun(session: Session, runId: string): Promise<RunReport[]> {
  return selectRuns(session, 'where run_id = $1', runId);
}

/** A batch is listed for as long as one of its steps is. */
async function selectListed(session: Session): Promise<RunReport[]> {
  const { rows } = await session.query<{ run_id: string; workflow: string | null }>(
    `select run_id, details ->> 'workflow' as workflow from _tidemark.runs where status = 'running'`,
  );
  const alive: string[] = [];
  for (const row of rows) if (row.workflow !== null || (await isHeld(session, row.run_id))) alive.push(row.run_id);
  return selectRuns(
    session,
    `where run_id = any (array(
       select unnest(array[run_id, details ->> 'parentRunId']) from (
         select run_id, details from _tidemark.runs
         order by coalesce(finished_at, started_at) desc limit ${RUNS_LISTED}) as latest
       union select jsonb_array_elements_text($1)))
     order by started_at desc`,
    JSON.stringify(alive),
  );
}

async function selectRuns(session: Session, clauses: string, parameter: string): Promise<RunReport[]> {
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
    [parameter],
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

export async function isHeld(session: Session, runId: string): Promise<boolean> {
  return (await session.query(holdersOf('$1'), [runLock(runId)])).rows.length > 0;
}

export function runLock(runId: string): string {
  return lockKey('run', runId);
}
