import { firstInstant } from '../../common/time-zones';
import type { Session } from '../../db/common/session';
import { Failure, UsageFailure } from '../../protocol/failure';
import type { RunReport, RunTime } from '../../protocol/runs';
import type { WorkspaceRequests } from '../../protocol/workspaces';
import type { JobContext } from '../runtime/context';
import { Project } from '../runtime/project';
import { readLaterBatchRun } from '../state/runs';
import { batchNamed, earlierSteps, type Attempt, type BatchJob } from './batches/start';
import { executeLocally } from './executors/local';
import { executeOn } from './executors/temporal';
import { findSettledRun } from './runs';
import { temporalOf } from './temporal/server';

export async function batchRun({ name, date }: WorkspaceRequests['batchRun'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const job = { project, context, batch: batchNamed(project, name) };
  const runTime = date === undefined ? undefined : startOfDay(date, job.batch.timezone);
  return start(job, () => Promise.resolve({ runTime }));
}

function startOfDay(date: string, timezone: string): RunTime {
  const midnight = Date.parse(`${date}T00:00:00Z`);
  // The parser moves a day that its month lacks into the next month.
  if (Number.isNaN(midnight) || new Date(midnight).toISOString().slice(0, 10) !== date) {
    throw new UsageFailure(`"${date}" is no date. Give one such as 2024-01-31.`);
  }
  return { at: new Date(firstInstant(midnight, timezone)).toISOString(), timezone };
}

export async function batchRestart(
  { runId }: WorkspaceRequests['batchRestart'],
  context: JobContext,
): Promise<RunReport> {
  const project = await Project.open(context);
  const run = await findSettledRun(project, context.signal, runId);
  const name = restartableBatch(run);
  const job = { project, context, batch: batchNamed(project, name) };
  return start(job, (recorder) => continuation(recorder, run));
}

async function start(job: BatchJob, attemptOf: (recorder: Session) => Promise<Attempt>): Promise<RunReport> {
  const server = temporalOf(job.project);
  const execute = server ? executeOn(server) : executeLocally;
  const report = await execute(job, attemptOf);
  return report ?? refuseOverlap(job.batch.name);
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
