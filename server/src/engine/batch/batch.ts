import type { Batch } from '../../catalog/workspace';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { RunReport } from '../../protocol/jobs';
import type { WorkspaceRequests } from '../../protocol/workspaces';
import type { JobContext } from '../context';
import { Project } from '../project';
import { findRun } from '../runs';
import { readLaterBatchRun, readRuns, readStepRuns } from '../state/runs';
import { temporalOf } from '../temporal/server';
import { executeBatch, unlessRunning, type Attempt, type BatchJob } from './execute';

export async function batchRun({ name }: WorkspaceRequests['batchRun'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const job = { project, context, batch: batchNamed(project, name) };
  return start(job, () => Promise.resolve({}));
}

export async function batchRestart(
  { runId }: WorkspaceRequests['batchRestart'],
  context: JobContext,
): Promise<RunReport> {
  const project = await Project.open(context);
  const run = await findRun(project, runId, context.signal);
  const name = restartableBatch(run);
  const job = { project, context, batch: batchNamed(project, name) };
  return start(job, (recorder) => continuation(recorder, run));
}

async function start(job: BatchJob, attemptOf: (recorder: Session) => Promise<Attempt>): Promise<RunReport> {
  const server = temporalOf(job.project);
  const report = server
    ? await (await import('../temporal/delegate.js')).delegateBatch(job, server, attemptOf)
    : await unlessRunning(job, async (recorder) => executeBatch(job, recorder, await attemptOf(recorder)));
  return report ?? refuseOverlap(job.batch.name);
}

export function batchNamed(project: Project, name: string): Batch {
  project.refuseErrors((about) => about.batch === name);
  const batch = project.catalog.batches.get(name);
  if (batch) return batch;
  const known = [...project.catalog.batches.keys()].join(', ') || 'none';
  throw new Failure(`There is no batch "${name}". Add it under "batches" (defined: ${known}).`);
}

function refuseOverlap(name: string): never {
  throw new Failure(
    `The batch "${name}" is already running. Wait for it, or find it with "tidemark runs" and abort it.`,
  );
}

function restartableBatch({ runId, kind, status, batch, parentRunId }: RunReport): string {
  if (parentRunId !== undefined) throw new Failure(`Run ${runId} is a step. Restart its batch's run, ${parentRunId}.`);
  if (batch === undefined) throw new Failure(`Run ${runId} is not a batch's. Repeat it with "tidemark ${kind}".`);
  if (status === 'running') refuseOverlap(batch);
  if (status !== 'succeeded') return batch;
  throw new Failure(`Run ${runId} succeeded, so nothing is left to restart. Use "tidemark batch run ${batch}".`);
}

/** A restart knows only what its own run had done, so it would repeat the work of any run since. */
async function continuation(session: Session, run: RunReport): Promise<Attempt> {
  const later = await readLaterBatchRun(session, run.runId);
  if (later) {
    // A restart keeps the time of the run that it continues.
    const cause =
      later.restartOf !== undefined && later.runTime?.at === run.runTime?.at
        ? `Run ${run.runId} was already restarted, as ${later.runId}`
        : `Run ${run.runId} can't be restarted, because the batch has a later run, ${later.runId}`;
    throw new Failure(
      later.status === 'succeeded'
        ? `${cause}, which has done the work. To do it all again, use "tidemark batch run ${run.batch}".`
        : `${cause}, which did not finish either. Continue that with "tidemark batch restart ${later.runId}".`,
    );
  }
  return { restartOf: run.runId, runTime: run.runTime, earlier: await earlierSteps(session, run.runId) };
}

/** The steps' runs of the run that is restarted, and of those that it continued in its turn. */
export async function earlierSteps(session: Session, restartOf: string | undefined): Promise<RunReport[]> {
  const earlier: RunReport[] = [];
  for (let id = restartOf; id !== undefined; id = (await readRuns(session, id))[0]?.restartOf) {
    earlier.push(...(await readStepRuns(session, id)));
  }
  return earlier;
}
