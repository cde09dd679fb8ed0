/** Between two activities no process holds a workflow's run. It is alive then unless Temporal knows otherwise. */
import type { Session } from '../../db/session';
import type { RunReport } from '../../protocol/jobs';
import type { Project } from '../project';
import { isAbortRequested, isHeld, readRuns } from '../state/runs';
import { isError, withClient } from './client';
import { abandon } from './ending';
import { temporalOf } from './server';

const PATIENCE_MS = 3000;

/** The run as it is, after ending it if nothing else will. `ask` is off for a caller that has asked a moment ago. */
export async function settledRun(project: Project, session: Session, run: RunReport, ask = true): Promise<RunReport> {
  if (run.status !== 'running' || !run.workflow) return run;
  const batchRunId = run.parentRunId ?? run.runId;
  // The request is read before the holders: a worker that comes later sees it, and does nothing.
  const isAborted = await isAbortRequested(session, batchRunId);
  if (await isHeld(session, batchRunId)) return run;
  if (!isAborted && !(ask && (await isGone(project, run.workflow)))) return run;
  const [batchRun] = await readRuns(session, batchRunId);
  if (batchRun?.status === 'running') await abandon(session, batchRun, isAborted ? 'cancelled' : 'gone');
  return (await readRuns(session, run.runId))[0] ?? run;
}

/** Not so where Temporal cannot be asked, or is another than the one that the run was given to. */
async function isGone(project: Project, workflow: NonNullable<RunReport['workflow']>): Promise<boolean> {
  try {
    const server = temporalOf(project);
    if (!server) return false;
    return await withClient(
      server,
      project.folder,
      (client) =>
        client.workflow
          .getHandle(workflow.id)
          .describe()
          .then(
            ({ closeTime, status }) => closeTime !== undefined && status.name !== 'CONTINUED_AS_NEW',
            (error: unknown) => isError(error, 'WorkflowNotFoundError') && server.label === workflow.server,
          ),
      PATIENCE_MS,
    );
  } catch {
    return false;
  }
}
