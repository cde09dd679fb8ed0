/** Between two activities no process holds a workflow's run. It is alive then unless Temporal knows otherwise. */
import type { Client } from '@temporalio/client';
import type { Session } from '../../../db/common/session';
import type { RunReport } from '../../../protocol/runs';
import type { Project } from '../../runtime/project';
import { isAbortRequested, isHeld, readRuns } from '../../state/runs';
import { isError, withClient } from './client';
import { REFUSALS } from './contract';
import { abandon, endStray, type Cause } from './ending';
import { temporalOf } from './server';

const TIMEOUT_MS = 3000;

/** The run as it is, after ending it if nothing else will. `ask` is off for a caller that has asked a moment ago. */
export async function settledRun(project: Project, session: Session, run: RunReport, ask = true): Promise<RunReport> {
  if (run.status !== 'running' || !run.workflow) return run;
  const batchRunId = run.parentRunId ?? run.runId;
  // The request is read before the holders: a worker that comes later sees it, and does nothing.
  const isAborted = await isAbortRequested(session, batchRunId);
  if (await isHeld(session, batchRunId)) return run;
  const cause = isAborted ? 'cancelled' : ask && (await endOf(project, run.workflow));
  if (!cause) return run;
  const [batchRun] = await readRuns(session, batchRunId);
  if (batchRun?.status === 'running') await abandon(session, batchRun, cause);
  else if (batchRun && run.parentRunId !== undefined) await endStray(session, run.runId, batchRun);
  return (await readRuns(session, run.runId))[0] ?? run;
}

/** Why the workflow has ended. Nothing where Temporal cannot be asked, or is not the one that was given the run. */
async function endOf(project: Project, workflow: NonNullable<RunReport['workflow']>): Promise<Cause | undefined> {
  try {
    const server = temporalOf(project);
    if (!server) return undefined;
    const ask = async (client: Client): Promise<Cause | undefined> => {
      const handle = client.workflow.getHandle(workflow.id);
      try {
        const { closeTime, status } = await handle.describe();
        if (closeTime === undefined || status.name === 'CONTINUED_AS_NEW') return undefined;
      } catch (error) {
        return isError(error, 'WorkflowNotFoundError') && server.label === workflow.server ? 'gone' : undefined;
      }
      return handle.result().then(() => 'gone' as const, refusalIn);
    };
    return await withClient(server, project.folder, ask, TIMEOUT_MS);
  } catch {
    return undefined;
  }
}

/** Workers that have another target cannot record that they refused. */
function refusalIn(error: unknown): Cause {
  if (!(error instanceof Error)) return 'gone';
  return REFUSALS.find((refusal) => 'type' in error && error.type === refusal) ?? refusalIn(error.cause);
}

/** For a run whose end is not recorded. If its workflow has gone, this records that. */
export async function isAlive(project: Project, state: Session, run: RunReport): Promise<boolean> {
  if (!run.workflow) return isHeld(state, run.runId);
  return (await settledRun(project, state, run)).status === 'running';
}
