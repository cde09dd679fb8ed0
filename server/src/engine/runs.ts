import { existsSync } from 'node:fs';
import { liveClaims } from '../db/claims';
import type { EmbeddedEndpoint } from '../db/endpoint';
import type { Session } from '../db/session';
import { Failure } from '../protocol/failure';
import type { JobRequests, JobResults, RunReport } from '../protocol/jobs';
import type { JobContext } from './context';
import { withholdDisabled } from './drift/run-history';
import { liveRuns, postedRuns } from './live/file-board';
import { Project } from './project';
import { withExistingState } from './state/existing-state';
import { isHeld, readRuns } from './state/runs';

export async function runs({ runId }: JobRequests['runs'], context: JobContext): Promise<JobResults['runs']> {
  const project = await Project.open(context);
  const { signal } = context;
  const found = runId === undefined ? await findRuns(project, signal) : [await findRun(project, runId, signal)];
  const objects = [...project.analysis.objects.values()].flat();
  return { runs: found.map((run) => withholdDisabled(run, objects)) };
}

export async function findRun(project: Project, runId: string, signal: AbortSignal): Promise<RunReport> {
  const [run] = await findRuns(project, signal, runId);
  if (run) return run;
  throw new Failure(`There is no run "${runId}" in ${project.targetLabel()}. "tidemark runs" lists the recent ones.`);
}

async function findRuns(project: Project, signal: AbortSignal, runId?: string): Promise<RunReport[]> {
  const target = project.target();
  if (target.kind === 'embedded' && (await isBusy(target))) {
    const posted = (await postedRuns(target)).filter((run) => runId === undefined || run.runId === runId);
    if (posted.length > 0) return posted;
  }
  const read = async (state: Session): Promise<RunReport[]> => {
    const found = await readRuns(state, runId);
    const shared = found.filter(({ status, workflow }) => status === 'running' && workflow);
    // A batch answers for its steps.
    const asked = shared.filter(({ parentRunId }) => !shared.some((run) => run.runId === parentRunId));
    let anyEnded = false;
    for (const run of asked) anyEnded = !(await isAlive(project, state, run)) || anyEnded;
    return anyEnded ? readRuns(state, runId) : found;
  };
  return (await withExistingState(target, signal, read)) ?? [];
}

/** For a run whose end is not recorded. If its workflow has gone, this records that. */
export async function isAlive(project: Project, state: Session, run: RunReport): Promise<boolean> {
  if (!run.workflow) return isHeld(state, run.runId);
  const { settledRun } = await import('./temporal/liveness.js');
  return (await settledRun(project, state, run)).status === 'running';
}

async function isBusy(target: EmbeddedEndpoint): Promise<boolean> {
  if (!existsSync(target.directory)) return false;
  return liveClaims(target.directory, /^lock/).length > 0 || (await liveRuns(target)).length > 0;
}
