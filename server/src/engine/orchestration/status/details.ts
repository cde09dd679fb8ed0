/** What the Overview shows beside the states. It reads a bounded part of the runs' history. */
import { nextSlots } from '../../../catalog/schema/schedules';
import type { Session } from '../../../db/common/session';
import { capabilitiesOf } from '../../../db/registry';
import { lineKey, type LineDetails, type RecentRun, type StatusDetails } from '../../../protocol/overview';
import type { Project } from '../../runtime/project';
import { undoneBy, type Records } from './records';
import { RUN_KINDS, type Assessed } from './states';

const CHARTED = 14;
/** Of each kind of run, so that frequent merges don't crowd out nightly loads. */
const RUNS_SEARCHED = 2000;
const RESULTS_SEARCHED = 100_000;
const UPCOMING = 3;

const latestRuns = (kind: string): string => `(
  select run_id, kind, status, started_at, finished_at, details ->> 'batch' as batch from _tidemark.runs
  where kind = '${kind}' and status <> 'running' order by started_at desc limit ${RUNS_SEARCHED}) as r`;

const objectResults = (kind: string): string => `(
  select kind, o.name, started_at, o.status, o.read, o.seconds from ${latestRuns(kind)}, lateral (
    select name, status, read, seconds from _tidemark.run_objects
    where run_id = r.run_id and status in ('succeeded', 'failed') and not details ? 'backfill' offset 0) as o
  order by started_at desc limit ${RESULTS_SEARCHED})`;

const RECENT = `
  select kind, name, json_agg(json_build_object('at', floor(extract(epoch from started_at) * 1000),
    'failed', status <> 'succeeded', 'read', coalesce(read, 0), 'seconds', coalesce(seconds, 0)) order by started_at) as value
  from (
    select *, row_number() over (partition by kind, name order by started_at desc) as age from (
      ${objectResults('load')} union all ${objectResults('merge')} union all
      select kind, batch, started_at, status, (select sum(read) from _tidemark.run_objects where run_id = r.run_id),
        extract(epoch from finished_at - started_at)::numeric
      from ${latestRuns('batch')}) as results) as aged
  where age <= ${CHARTED} group by kind, name`;

const LATEST = `
  select kind, name, jsonb_strip_nulls(jsonb_build_object('failure', details -> 'failure', 'drift', details -> 'drift',
    'checks', (select jsonb_agg(failed - 'keys') from jsonb_array_elements(details -> 'checks') as failed),
    'rejected', nullif(o.rejected, 0),
    'differing', nullif((details #>> '{comparison,missing}')::bigint + (details #>> '{comparison,extra}')::bigint
      + (details #>> '{comparison,different}')::bigint, 0))) as value
  from _tidemark.outcomes join _tidemark.run_objects o using (run_id, name)
  where kind in ('load', 'merge', 'verify', 'extract')`;

/** By kind of run and name. */
export interface History {
  recent: Map<string, RecentRun[]>;
  latest: Map<string, Omit<LineDetails, 'recent'>>;
}

export async function readHistory(session: Session): Promise<History> {
  const read = async <T>(sql: string): Promise<Map<string, T>> => {
    const { rows } = await session.query<{ kind: string; name: string; value: string }>(sql);
    return new Map(rows.map((row) => [lineKey(row), JSON.parse(row.value) as T]));
  };
  return { recent: await read(RECENT), latest: await read(LATEST) };
}

export function statusDetails(
  project: Project,
  { records, assessed, history }: { records: Records; assessed: Assessed[]; history?: History },
  now: Date,
): StatusDetails {
  const { catalog } = project;
  const outcomes = new Map(records.outcomes.map((outcome) => [lineKey(outcome), outcome]));
  const running = new Set(records.alive.flatMap((run) => undoneBy(run).map((name) => lineKey({ ...run, name }))));
  const isSettled = (found: string, remedy: string): boolean =>
    (outcomes.get(remedy)?.lastSuccess ?? '') > (outcomes.get(found)?.startedAt ?? '');
  const lines = assessed.map(({ line }): [string, LineDetails] => {
    const key = lineKey({ kind: RUN_KINDS[line.kind], name: line.name });
    const verified = `verify ${line.name}`;
    // A run that lost its process is later than the result that is stored.
    const latest = outcomes.get(key)?.runId === line.runId ? history?.latest.get(key) : undefined;
    const differing = isSettled(verified, key) ? undefined : history?.latest.get(verified)?.differing;
    const recent = history?.recent.get(key) ?? [];
    return [lineKey(line), { ...latest, recent, differing, isRunning: running.has(key) || undefined }];
  });
  const drifted = [...(history?.latest ?? [])].flatMap(([key, { failure }]) =>
    failure?.code === 'extract-needed' && !isSettled(key, `extract ${failure.source}`) ? failure.source : [],
  );
  const upcoming = [...catalog.batches.values()]
    .flatMap((batch) => nextSlots(batch, now, UPCOMING).map((at) => ({ batch: batch.name, at: at.toISOString() })))
    .sort((a, b) => a.at.localeCompare(b.at));
  const nextStale = assessed
    .flatMap(({ staleness }) => (staleness && staleness.from > now.getTime() ? staleness.from : []))
    .reduce((a, b) => Math.min(a, b), Infinity);
  return {
    lines: Object.fromEntries(lines),
    drifted: [...new Set(drifted)].filter((source) => catalog.sources.has(source)),
    upcoming: upcoming.slice(0, UPCOMING),
    nextStaleAt: nextStale === Infinity ? null : new Date(nextStale).toISOString(),
    isExclusive: capabilitiesOf(project.target()).singleSession,
  };
}
