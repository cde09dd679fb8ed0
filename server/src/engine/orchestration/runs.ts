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
import { readRuns, readRunsPage, recordAbortRequest, type RunFilter } from '../state/runs';
import { isAlive } from './temporal/liveness';

export async function runs(
  { runId, ...wanted }: JobRequests['runs'],
  context: JobContext,
): Promise<JobResults['runs']> {
  const project = await Project.open(context);
  const { signal } = context;
  const found =
    runId === undefined
      ? await listRuns(project, signal, wanted)
      : { runs: [await findSettledRun(project, signal, runId)] };
  const objects = [...project.analysis.objects.values()].flat();
  return { ...found, runs: found.runs.map((run) => withholdDisabled(run, objects)) };
}

async function listRuns(project: Project, signal: AbortSignal, request: RunsRequest): Promise<JobResults['runs']> {
  const { object, ...rest } = request;
  const filter = { ...rest, since: rest.since === undefined ? undefined : instantOf(rest.since) };
  const isPaged = filter.offset !== undefined;
  const read = async (state: Session): Promise<JobResults['runs']> => {
    if (Object.values(request).every((it) => it === undefined)) return { runs: await readSettled(project, state) };
    const named = { ...filter, names: object === undefined ? undefined : await namesFor(state, project, object) };
    const runs = await readSettled(project, state, undefined, named);
    return { runs, ...(isPaged && { page: await readRunsPage(state, named) }) };
  };
  const posted = await (isPaged ? postedOnceBusy(project, signal) : findPostedRuns(project));
  const stored = posted.length === 0 ? await withExistingState(project.target(), signal, read) : undefined;
  return stored ?? listPosted(posted, object, filter);
}

const READER_WAIT_MS = 8000;

/** A process that only reads an embedded target soon lets go of it, and a page is of the whole history if it can be. */
async function postedOnceBusy(project: Project, signal: AbortSignal): Promise<RunReport[]> {
  for (const deadline = Date.now() + READER_WAIT_MS; ; await sleep(POLL_MS, undefined, { signal })) {
    const posted = await findPostedRuns(project);
    if (posted.length === 0 || posted.some(({ status }) => status === 'running') || Date.now() > deadline)
      return posted;
  }
}

/** What another process shows of its embedded database comes unfiltered. */
function listPosted(posted: RunReport[], object: string | undefined, filter: RunFilter): JobResults['runs'] {
  const { status, kind, since = '', search = '', offset, limit = Infinity } = filter;
  const takes = (name: string): boolean => object === undefined || name === object || nameSelector(object)(name);
  const matching = posted.filter((run) => {
    const names = [run.batch ?? '', ...[...run.objects, ...(run.progress ?? [])].map(({ name }) => name)];
    const isFound = [...names, run.workspace ?? ''].some((name) => name.toLowerCase().includes(search.toLowerCase()));
    const isOfKind = (status ?? run.status) === run.status && (kind ?? run.kind) === run.kind;
    return isOfKind && run.startedAt >= since && names.some(takes) && isFound;
  });
  if (offset === undefined) return { runs: matching.slice(0, limit) };
  matching.sort((a, b) => Number(b.status === 'running') - Number(a.status === 'running'));
  const batchRuns = posted.filter((run) => run.kind === 'batch').reverse();
  const latestOfBatches = [...new Map(batchRuns.map(({ batch, runId }) => [batch, runId])).values()];
  const page = { total: matching.length, partial: posted.length > 0, latestOfBatches };
  return { runs: matching.slice(offset, offset + limit), page };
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
