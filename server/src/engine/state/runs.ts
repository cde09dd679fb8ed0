import type { Session } from '../../db/common/session';
import type { RunsPage } from '../../protocol/jobs';
import type { ObjectReport, RunReport } from '../../protocol/runs';
import { holdersOf, lockKey } from '../target/locks';
import { isoTime, PER_OBJECT, storable } from '../target/sql';
import { recordBatchOutcome, recordOutcomes } from './outcomes';
import { readPartProgress } from './run-parts';

export const RUNS_LISTED = 50;

export const PROCESS_ENDED =
  'Its process ended before the run did. What had not committed was rolled back; run it again.';

/** Which runs to list. */
export interface RunFilter {
  /** Those that worked on one of these objects, or are runs of one of these batches. */
  names?: string[];
  status?: RunReport['status'];
  /** ISO 8601. */
  since?: string;
  kind?: RunReport['kind'];
  search?: string;
  offset?: number;
  limit?: number;
}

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

/** A check's keys are left out: its error has them, and is withheld should their field be disabled. */
const RECORD_OBJECTS = `
  with given as (
    select * from jsonb_to_recordset($2) as given (
      name text, "table" text, status text, read bigint, inserted bigint, updated bigint, deleted bigint,
      rejected bigint, seconds numeric, error text, warnings jsonb, "loadType" text, changes jsonb, comparison jsonb,
      filter text, "runId" text, failure jsonb, method text, "methodReason" text, drift jsonb, checks jsonb,
      output text, backfill boolean, "rolledBack" boolean, affects jsonb)),
  added as (
    insert into _tidemark.run_objects
    select $1, name, "table", status, read, inserted, updated, deleted, rejected, seconds, error, warnings,
      jsonb_strip_nulls(jsonb_build_object('loadType', "loadType", 'changes', changes, 'comparison', comparison,
        'filter', filter, 'runId', "runId", 'failure', failure, 'method', method, 'methodReason', "methodReason",
        'drift', drift, 'output', output, 'backfill', backfill, 'rolledBack', "rolledBack",
        'checks', (select jsonb_agg(failed || '{"keys": []}') from jsonb_array_elements(checks) as failed)))
    from given on conflict do nothing returning name)
  ${recordOutcomes(`
    select kind, subject as name, g.status, run_id, started_at, g.error, read, rejected
    from added join given g using (name) join _tidemark.runs on run_id = $1,
      jsonb_array_elements_text(coalesce(affects, jsonb_build_array(name))) as subject
    where kind not in ('batch', 'sql', 'run') and g.status in ('succeeded', 'failed') and backfill is null`)}`;

/** A result that is already there stays: it committed with the object's rows, even if the answer to that was lost. */
export async function recordObjects(session: Session, runId: string, objects: ObjectReport[]): Promise<void> {
  await session.query(RECORD_OBJECTS, [runId, storableJson(objects)], PER_OBJECT);
}

/**
 * The one named, or else those that are running and the latest to end. One that was given to Temporal needs no process
 * to be alive.
 */
export async function readRuns(session: Session, runId: string | undefined, filter?: RunFilter): Promise<RunReport[]> {
  const runs = await (runId === undefined ? selectListed(session, filter) : selectRun(session, runId));
  for (const [index, run] of runs.entries()) {
    if (run.status === 'running' && run.workflow) run.progress = await readPartProgress(session, run.runId);
    if (run.status !== 'running' || run.workflow || (await isHeld(session, run.runId))) continue;
    // It may have ended properly since it was selected.
    const [latest = run] = await selectRun(session, run.runId);
    runs[index] =
      latest.status === 'running' ? { ...latest, status: 'failed', error: PROCESS_ENDED, progress: undefined } : latest;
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
  if (run.kind === 'batch' && run.batch !== undefined) await recordBatchOutcome(session, run);
}

function runValues(run: RunReport): (string | null)[] {
  const { runId, kind, status, environment, target, startedAt, finishedAt, error } = run;
  const { batch, parentRunId, stepKey, restartOf, runTime, workflow, workspace, failure } = run;
  const details = storableJson({ batch, parentRunId, stepKey, restartOf, runTime, workflow, workspace, failure });
  return [runId, kind, status, environment, target, startedAt, finishedAt, error && storable(error), details];
}

function storableJson(given: object): string {
  return JSON.stringify(given, (_key, value: unknown) => (typeof value === 'string' ? storable(value) : value));
}

function selectRun(session: Session, runId: string): Promise<RunReport[]> {
  return selectRuns(session, 'where run_id = $1', runId);
}

/** The ids of the runs whose end is not recorded. A run that was given to Temporal needs no process to be alive. */
export async function listRunning(session: Session): Promise<{ alive: string[]; dead: string[] }> {
  const { rows } = await session.query<{ run_id: string; workflow: string | null }>(
    `select run_id, details ->> 'workflow' as workflow from _tidemark.runs where status = 'running'`,
  );
  const found = { alive: [] as string[], dead: [] as string[] };
  for (const { run_id: runId, workflow } of rows) {
    found[workflow !== null || (await isHeld(session, runId)) ? 'alive' : 'dead'].push(runId);
  }
  return found;
}

/** As they are stored: one whose process has ended is still running, with its last progress. */
export function readStoredRuns(session: Session, runIds: string[]): Promise<RunReport[]> {
  return selectRuns(
    session,
    'where run_id in (select jsonb_array_elements_text($1)) order by started_at',
    JSON.stringify(runIds),
  );
}

/** On the filter and the ids of the live runs, which are `$1`. */
function conditionOf(filter: RunFilter): string {
  const named = (test: (name: string) => string): string =>
    `(kind = 'batch' and ${test(`details ->> 'batch'`)}
      or run_id in (select run_id from _tidemark.run_objects where ${test('name')})
      or exists (select from jsonb_array_elements(live -> 'progress') as part where ${test(`part ->> 'name'`)}))`;
  const isListed = (name: string): string =>
    `${name} = any (array(select jsonb_array_elements_text($1::jsonb -> 'names')))`;
  const hasText = (name: string): string => `strpos(lower(${name}), lower($1::jsonb ->> 'search')) > 0`;
  const conditions = [
    filter.since && `started_at >= ($1::jsonb ->> 'since')::timestamptz`,
    filter.status &&
      `$1::jsonb ->> 'status' = case when status = 'running' and not $1::jsonb -> 'alive' ? run_id then 'failed' else status end`,
    filter.kind && `kind = $1::jsonb ->> 'kind'`,
    filter.names && named(isListed),
    filter.search &&
      `(${named(hasText)} or ${hasText(`details ->> 'batch'`)} or ${hasText(`details ->> 'workspace'`)})`,
  ];
  return conditions.filter(Boolean).join(' and ') || '$1::jsonb is not null';
}

function selectFiltered(session: Session, filter: RunFilter, alive: string[]): Promise<RunReport[]> {
  const order = `${filter.offset === undefined ? '' : `$1::jsonb -> 'alive' ? run_id desc, `}started_at desc, run_id desc`;
  return selectRuns(
    session,
    `where run_id = any (array(select run_id from _tidemark.runs where ${conditionOf(filter)} order by ${order}
       limit ($1::jsonb ->> 'limit')::bigint offset ($1::jsonb ->> 'offset')::bigint)) order by ${order}`,
    storableJson({ ...filter, limit: filter.limit ?? RUNS_LISTED, alive }),
  );
}

/** What a page of the list cannot tell by itself. */
export async function readRunsPage(session: Session, filter: RunFilter): Promise<RunsPage> {
  const { alive } = await listRunning(session);
  const counted = await session.query(`select count(*) as total from _tidemark.runs where ${conditionOf(filter)}`, [
    storableJson({ ...filter, alive }),
  ]);
  const latest = await session.query<{ run_id: string }>(
    `select distinct on (details ->> 'batch') run_id from _tidemark.runs where kind = 'batch'
     order by details ->> 'batch', started_at desc`,
  );
  return { total: Number(counted.rows[0]?.total), partial: false, latestOfBatches: latest.rows.map((it) => it.run_id) };
}

/** A batch is listed for as long as one of its steps is. */
async function selectListed(session: Session, filter: RunFilter | undefined): Promise<RunReport[]> {
  const { alive } = await listRunning(session);
  if (filter) return selectFiltered(session, filter, alive);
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
