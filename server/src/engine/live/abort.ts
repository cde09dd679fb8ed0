import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../protocol/failure';
import type { RunReport } from '../../protocol/jobs';
import type { WorkspaceRequests, WorkspaceResults } from '../../protocol/workspaces';
import type { JobContext } from '../context';
import { Project } from '../project';
import { findRun } from '../runs';
import { withExistingState } from '../state/existing-state';
import { recordAbortRequest } from '../state/runs';
import { postAbortRequest } from './file-board';

const PATIENCE_MS = 30_000;
const POLL_MS = 250;

/** Waits a while for the rollback. If the run is still running after that, the request stands. */
export async function abort(
  { runId }: WorkspaceRequests['abort'],
  context: JobContext,
): Promise<WorkspaceResults['abort']> {
  const { signal } = context;
  const project = await Project.open(context);
  const target = project.target();
  let run = await findRun(project, runId, signal);
  if (run.status !== 'running') {
    throw new Failure(`Run ${runId} has already ended (${run.status}). "tidemark runs" shows which are running.`);
  }
  if (target.kind === 'embedded') await postAbortRequest(target, run.runId);
  else await withExistingState(target, signal, (session) => recordAbortRequest(session, askedOf(run)));
  const deadline = Date.now() + PATIENCE_MS;
  while (run.status === 'running' && Date.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal });
    run = await findRun(project, runId, signal);
  }
  return { runId, status: run.status };
}

/** A step that workers share has no process to pass the request on to its batch. */
function askedOf({ runId, workflow, parentRunId }: RunReport): string {
  return (workflow && parentRunId) ?? runId;
}
