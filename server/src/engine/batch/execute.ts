import type { Batch } from '../../catalog/workspace';
import { openSession } from '../../db/connect';
import type { Session } from '../../db/session';
import type { ObjectReport, RunReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import { liveRuns } from '../live/file-board';
import type { Project } from '../project';
import { objectReport, Run } from '../run';
import { isAlive } from '../runs';
import { unlessLocked } from '../state/locks';
import { recordObjects, recordRunEnd, recordRunStart, unendedBatchRuns } from '../state/runs';
import { prepareTarget } from '../state/schema';
import { planSteps, runStep, type PlannedStep } from './steps';
import { batchLock, Tenure } from './tenure';

export interface BatchJob {
  project: Project;
  batch: Batch;
  context: JobContext;
}

export interface Attempt extends Pick<RunReport, 'runTime' | 'restartOf'> {
  /** The steps' runs from the attempts that this one continues. */
  earlier?: RunReport[];
  /** Commits together with the record of the run's start. */
  claim?(): Promise<void>;
}

/** Runs `work` unless the batch is running, and keeps it from starting elsewhere meanwhile. */
export async function unlessRunning<T>(job: BatchJob, work: (recorder: Session) => Promise<T>): Promise<T | undefined> {
  const { project, batch } = job;
  const target = project.target();
  // Its one session would be waited for, or else shared along with its locks.
  const live = target.kind === 'embedded' ? await liveRuns(target) : [];
  if (live.some((run) => run.batch === batch.name)) return undefined;
  // It has no signal, since it must outlive an abort in order to record it.
  const recorder = await openSession(target, { create: 'yes' });
  try {
    await recorder.transaction(() => prepareTarget(recorder, []));
    let result: T | undefined;
    await unlessLocked(recorder, batchLock(batch.name), async () => {
      // A run on Temporal is without the lock, and so is one that has just lost its session.
      if (target.kind === 'embedded' || !(await isUnderWay(job, recorder))) result = await work(recorder);
    });
    return result;
  } finally {
    await recorder.close();
  }
}

async function isUnderWay({ project, batch }: BatchJob, recorder: Session): Promise<boolean> {
  for (const run of await unendedBatchRuns(recorder, batch.name)) {
    if (await isAlive(project, recorder, run)) return true;
  }
  return false;
}

export function batchRunOf({ project, batch, context }: BatchJob, attempt: Attempt): Run {
  const run = new Run('batch', project, context);
  const { report } = run;
  report.batch = batch.name;
  report.restartOf = attempt.restartOf;
  report.runTime = attempt.runTime ?? { at: report.startedAt, timezone: batch.timezone };
  return run;
}

/** Call it within `unlessRunning`. */
export async function executeBatch(job: BatchJob, recorder: Session, attempt: Attempt): Promise<RunReport> {
  const { project, batch, context } = job;
  const steps = planSteps(project.catalog, batch, attempt.earlier ?? []);
  const run = batchRunOf(job, attempt);
  const { report } = run;
  await recorder.transaction(async () => {
    await attempt.claim?.();
    await recordRunStart(recorder, report);
  });
  run.announce(steps.map(({ name }) => name));
  const held = { target: project.target(), batch: batch.name, runId: report.runId, emit: context.emit };
  const tenure = new Tenure(recorder, held);
  const signal = AbortSignal.any([context.signal, tenure.lost]);
  try {
    let stopped = false;
    for (const planned of steps) {
      const result: ObjectReport =
        passedOver(planned, stopped, signal) ?? (await runStep(planned, report, { ...context, signal }));
      stopped ||= result.status === 'aborted' || (result.status === 'failed' && !planned.step.continueOnError);
      run.add(result);
      // Without the lock, the next step could overlap another run of the batch.
      await tenure
        .use((session) => recordObjects(session, report.runId, [result]))
        .catch((error: unknown) => {
          report.error ??= run.failure(batch.name, error).error;
          stopped = true;
        });
    }
    run.finish();
    await tenure.use((session) => recordRunEnd(session, report)).catch(() => run.recordEndAnew());
    return report;
  } finally {
    await tenure.close();
  }
}

function passedOver(
  { name, finishedIn }: PlannedStep,
  stopped: boolean,
  signal: AbortSignal,
): ObjectReport | undefined {
  const skipped = objectReport(name, 'skipped');
  if (finishedIn !== undefined) return { ...skipped, runId: finishedIn };
  if (stopped) return skipped;
  return signal.aborted ? objectReport(name, 'aborted') : undefined;
}
