/** The latest result of each object and batch, by kind of run. It stays when the runs themselves have expired. */
import type { Session } from '../../db/common/session';
import type { RunReport } from '../../protocol/runs';
import { isoTime, storable } from '../target/sql';

export interface StoredOutcome {
  kind: RunReport['kind'];
  name: string;
  status: 'succeeded' | 'failed';
  runId: string;
  /** Of that run. */
  startedAt: string;
  error: string | null;
  lastSuccess: string | null;
  /** By the last success. */
  read: number | null;
  toldStale: boolean;
}

type Subject = Pick<StoredOutcome, 'kind' | 'name'>;

/**
 * SQL that takes in `results`, a query for `(kind, name, status, run_id, started_at, error, read, rejected)`. The rows
 * are locked in one order, so that two runs can't deadlock on them.
 */
export function recordOutcomes(results: string, only = 'true'): string {
  const ofSuccess = (column: string): string => `${column} = coalesce(excluded.${column}, outcomes.${column})`;
  return `insert into _tidemark.outcomes (kind, name, status, run_id, started_at, error, last_success, read, rejected)
    select distinct on (kind, name) kind, name, status, run_id, started_at, error, case when ok then clock_timestamp() end,
      case when ok then read end, case when ok then rejected end
    from (select *, status = 'succeeded' as ok from (${results}) as given) as results order by kind, name, ok
    on conflict (kind, name) do update set status = excluded.status, previous = outcomes.status, run_id = excluded.run_id,
      started_at = excluded.started_at, error = excluded.error, ${['last_success', 'read', 'rejected'].map(ofSuccess).join(', ')},
      told_stale = outcomes.told_stale and excluded.status <> 'succeeded'
    where outcomes.run_id <> excluded.run_id and ${only}`;
}

const FOR_EACH_NAME = `select $1::text as kind, name, $3::text as status, $4::text as run_id, $5::timestamptz as started_at,
  $6::text as error, $7::bigint as read, 0 as rejected from jsonb_array_elements_text($2) as names (name)`;

export async function recordBatchOutcome(session: Session, run: RunReport): Promise<void> {
  const status = run.status === 'succeeded' ? 'succeeded' : 'failed';
  const read = run.objects.reduce((total, step) => total + step.read, 0);
  const values = [
    run.kind,
    JSON.stringify([run.batch]),
    status,
    run.runId,
    run.startedAt,
    batchError(run),
    String(read),
  ];
  await session.query(recordOutcomes(FOR_EACH_NAME), values);
}

function batchError({ status, error, objects }: RunReport): string | null {
  const errors = [error ?? [], objects.flatMap((step) => (step.error === null ? [] : `${step.name}: ${step.error}`))];
  return storable(errors.flat().join('\n')) || (status === 'aborted' ? 'It was aborted.' : null);
}

/** For a run whose process has ended. What a later run has done since stays. */
export async function recordLoss(session: Session, run: RunReport, names: string[]): Promise<void> {
  const values = [run.kind, JSON.stringify(names), 'failed', run.runId, run.startedAt, run.error, null];
  await session.query(recordOutcomes(FOR_EACH_NAME, 'outcomes.started_at < excluded.started_at'), values);
}

export async function readOutcomes(session: Session): Promise<StoredOutcome[]> {
  const { rows } = await session.query<{ outcomes: string }>(
    `select coalesce(json_agg(json_build_object('kind', kind, 'name', name, 'status', status, 'runId', run_id,
       'startedAt', ${isoTime('started_at')}, 'error', error, 'lastSuccess', ${isoTime('last_success')}, 'read', read,
       'toldStale', told_stale)), '[]') as outcomes
     from _tidemark.outcomes`,
  );
  return JSON.parse(rows[0]?.outcomes ?? '[]') as StoredOutcome[];
}

/** Whether something that the run or its steps worked on had failed the time before. `sources` may have failed as a whole. */
export async function followsFailure(session: Session, run: RunReport, sources: string[]): Promise<boolean> {
  const { count } = await session.query(
    `with cleared as (
       delete from _tidemark.outcomes
       where kind = $2 and status = 'failed' and run_id <> $1 and name in (select jsonb_array_elements_text($3)) returning 1)
     select from cleared union all select from _tidemark.outcomes
     where (run_id = $1 or $4::jsonb ? run_id) and previous = 'failed'`,
    [run.runId, run.kind, JSON.stringify(sources), JSON.stringify(run.objects.flatMap(({ runId }) => runId ?? []))],
  );
  return count > 0;
}

/** Answers with those that it has changed, so that only one of several schedulers tells of each. */
export async function markToldStale(session: Session, subjects: Subject[], told: boolean): Promise<Subject[]> {
  const { rows } = await session.query<Subject>(
    `update _tidemark.outcomes o set told_stale = $2 from (
       select kind, name from _tidemark.outcomes join jsonb_to_recordset($1) as given (kind text, name text) using (kind, name)
       where told_stale <> $2 for update of outcomes skip locked) as due
     where (o.kind, o.name) = (due.kind, due.name) returning o.kind, o.name`,
    [JSON.stringify(subjects), String(told)],
  );
  return rows;
}
