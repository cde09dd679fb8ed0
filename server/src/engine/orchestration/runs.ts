import { setTimeout as sleep } from 'node:timers/promises';
import { dateTime } from '../../catalog/schema/schedules';
import { nameSelector } from '../../catalog/sources/selectors';
import { secondsOf } from '../../common/durations';
import type { Session } from '../../db/common/session';
import { Failure, UsageFailure } from '../../protocol/failure';
import type { JobRequests, JobResults, RunsRequest } from '../../protocol/jobs';
import type { RunReport } from '../../protocol/runs';
import type { WorkspaceRequests, WorkspaceResults } from '../../protocol/workspaces';
import type { JobContext } from '../runtime/context';
import { findPostedRuns, findRun } from '../runtime/history';
import { sourceOf } from '../runtime/known-objects';
import { Project } from '../runtime/project';
import { statusFilesOf } from '../runtime/status-files';
import { withExistingState } from '../state/existing-state';
import { readOutcomes } from '../state/outcomes';
import { withholdDisabled } from '../state/run-history';
import { readRuns, recordAbortRequest, type RunFilter } from '../state/runs';
import { isAlive } from './temporal/liveness';

export async function runs(
  { runId, ...wanted }: JobRequests['runs'],
  context: JobContext,
): Promise<JobResults['runs']> {
  const project = await Project.open(context);
  const { signal } = context;
  const found =
    runId === undefined ? await listRuns(project, signal, wanted) : [await findSettledRun(project, signal, runId)];
  const objects = [...project.analysis.objects.values()].flat();
  return { runs: found.map((run) => withholdDisabled(run, objects)) };
}

async function listRuns(
  project: Project,
  signal: AbortSignal,
  { object, status, since, limit }: RunsRequest,
): Promise<RunReport[]> {
  const from = since === undefined ? undefined : instantOf(since);
  const takes = (name: string): boolean => object === undefined || name === object || nameSelector(object)(name);
  const read = async (state: Session): Promise<RunReport[]> => {
    if ((object ?? status ?? since ?? limit) === undefined) return readSettled(project, state);
    const names = object === undefined ? undefined : await namesFor(state, project, object);
    return readSettled(project, state, undefined, { names, status, since: from, limit });
  };
  // What another process shows of its embedded database comes unfiltered.
  const posted = await findPostedRuns(project);
  if (posted.length === 0) return (await withExistingState(project.target(), signal, read)) ?? [];
  const isOf = (run: RunReport): boolean =>
    [run.batch ?? '', ...[...run.objects, ...(run.progress ?? [])].map(({ name }) => name)].some(takes);
  return posted
    .filter((run) => (status ?? run.status) === run.status && run.startedAt >= (from ?? '') && isOf(run))
    .slice(0, limit);
}

/** With their sources, under whose names a failure to reach them is recorded. */
async function namesFor(state: Session, { analysis, catalog }: Project, selector: string): Promise<string[]> {
  const known = [...(await readOutcomes(state)), ...[...analysis.objects.values()].flat(), ...catalog.batches.values()];
  const takes = nameSelector(selector);
  const names = known.map(({ name }) => name).filter((name) => name === selector || takes(name));
  if (names.length > 0) return [...new Set(names.flatMap((name) => [name, sourceOf(name)]))];
  throw new Failure(`"${selector}" matches no object, replicated table or batch. Check its spelling.`);
}

/** A time with no zone is in UTC, as the list's are. */
function instantOf(since: string): string {
  const seconds = secondsOf(since);
  const time =
    seconds === undefined
      ? dateTime(/^[\d-]+$/.test(since) ? `${since}T00:00` : since, 'UTC')
      : Math.max(0, Date.now() - seconds * 1000);
  if (!Number.isNaN(time)) return new Date(time).toISOString();
  throw new UsageFailure(
    `"${since}" is no time. Give a duration such as 12h or 7d, a date such as 2024-01-31, or 2024-01-31T08:00.`,
  );
}

export function findSettledRun(project: Project, signal: AbortSignal, runId: string): Promise<RunReport> {
  return findRun(project, signal, runId, (state) => readSettled(project, state, runId));
}

/** First ends the runs whose workflow has gone. */
async function readSettled(project: Project, state: Session, runId?: string, filter?: RunFilter): Promise<RunReport[]> {
  const found = await readRuns(state, runId, filter);
  const shared = found.filter(({ status, workflow }) => status === 'running' && workflow);
  // A batch answers for its steps.
  const asked = shared.filter(({ parentRunId }) => !shared.some((run) => run.runId === parentRunId));
  let anyEnded = false;
  for (const run of asked) anyEnded = !(await isAlive(project, state, run)) || anyEnded;
  return anyEnded ? readRuns(state, runId, filter) : found;
}

const TIMEOUT_MS = 30_000;
const POLL_MS = 250;

/** Waits a while for the rollback. If the run is still running after that, the request stands. */
export async function abort(
  { runId }: WorkspaceRequests['abort'],
  context: JobContext,
): Promise<WorkspaceResults['abort']> {
  const { signal } = context;
  const project = await Project.open(context);
  const target = project.target();
  let run = await findSettledRun(project, signal, runId);
  if (run.status !== 'running') {
    throw new Failure(`Run ${runId} has already ended (${run.status}). "tidemark runs" shows which are running.`);
  }
  const files = statusFilesOf(target);
  if (files) await files.requestAbort(run.runId);
  else await withExistingState(target, signal, (session) => recordAbortRequest(session, askedOf(run)));
  const deadline = Date.now() + TIMEOUT_MS;
  while (run.status === 'running' && Date.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal });
    run = await findSettledRun(project, signal, runId);
  }
  return { runId, status: run.status };
}

/** A step that workers share has no process to pass the request on to its batch. */
function askedOf({ runId, workflow, parentRunId }: RunReport): string {
  return (workflow && parentRunId) ?? runId;
}
