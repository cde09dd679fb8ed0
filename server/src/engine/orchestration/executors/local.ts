import type { ObjectReport } from '../../../protocol/runs';
import { objectReport } from '../../runtime/reports';
import { withRun, type Run } from '../../runtime/run';
import { recordObjects } from '../../state/runs';
import { BatchLease } from '../batches/lease';
import { batchRunStart, unlessRunning, type Executor } from '../batches/start';
import { planSteps, runStep, type PlannedStep } from '../batches/steps';

/** Runs the steps one after another, in this process. With no attempt, there is nothing to do. */
export const executeLocally: Executor = (job, attemptOf) =>
  unlessRunning(job, async (recorder) => {
    const attempt = await attemptOf(recorder);
    if (!attempt) return undefined;
    const { project, batch, context } = job;
    const steps = planSteps(project.catalog, batch, attempt.earlier ?? []);
    const start = batchRunStart(job, attempt);
    const { runId } = start.details;
    const lease = new BatchLease(recorder, { target: project.target(), batch: batch.name, runId, emit: context.emit });
    return withRun({ ...start, recorder: (work) => lease.use(work) }, async (run) => {
      await run.begin(async (session) => attempt.claim?.(session), { firstContact: false });
      await runSteps(run, steps, lease);
      return run.report;
    }).finally(() => lease.close());
  });

async function runSteps(run: Run, steps: PlannedStep[], lease: BatchLease): Promise<void> {
  const { report, context } = run;
  const signal = AbortSignal.any([context.signal, lease.lost]);
  run.announce(steps.map(({ name }) => name));
  let stopped = false;
  for (const planned of steps) {
    const result: ObjectReport =
      passedOver(planned, stopped, signal) ?? (await runStep(planned, report, { ...context, signal }));
    stopped ||= result.status === 'aborted' || (result.status === 'failed' && !planned.step.continueOnError);
    run.add(result);
    // Without the lock, the next step could overlap another run of the batch.
    await lease
      .use((session) => recordObjects(session, report.runId, [result]))
      .catch((error: unknown) => {
        report.error ??= run.failure(planned.name, error).error;
        stopped = true;
      });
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
