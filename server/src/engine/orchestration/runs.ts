import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import type { JobRequests, JobResults } from '../../protocol/jobs';
import type { RunReport } from '../../protocol/runs';
import type { WorkspaceRequests, WorkspaceResults } from '../../protocol/workspaces';
import type { JobContext } from '../runtime/context';
import { findRun, findRuns } from '../runtime/history';
import { Project } from '../runtime/project';
import { statusFilesOf } from '../runtime/status-files';
import { withExistingState } from '../state/existing-state';
import { withholdDisabled } from '../state/run-history';
import { readRuns, recordAbortRequest } from '../state/runs';
import { isAlive } from './temporal/liveness';

export async function runs({ runId }: JobRequests['runs'], context: JobContext): Promise<JobResults['runs']> {
  const project = await Project.open(context);
  const { signal } = context;
  const found =
    runId === undefined
      ? await findRuns(project, signal, undefined, (state) => readSettled(project, state))
      : [await findSettledRun(project, signal, runId)];
  const objects = [...project.analysis.objects.values()].flat();
  return { runs: found.map((run) => withholdDisabled(run, objects)) };
}

export function findSettledRun(project: Project, signal: AbortSignal, runId: string): Promise<RunReport> {
  return findRun(project, signal, runId, (state) => readSettled(project, state, runId));
}

/** First ends the runs whose workflow has gone. */
async function readSettled(project: Project, state: Session, runId?: string): Promise<RunReport[]> {
  const found = await readRuns(state, runId);
  const shared = found.filter(({ status, workflow }) => status === 'running' && workflow);
  // A batch answers for its steps.
  const asked = shared.filter(({ parentRunId }) => !shared.some((run) => run.runId === parentRunId));
  let anyEnded = false;
  for (const run of asked) anyEnded = !(await isAlive(project, state, run)) || anyEnded;
  return anyEnded ? readRuns(state, runId) : found;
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
