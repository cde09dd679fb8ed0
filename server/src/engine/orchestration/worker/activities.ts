import type { Context } from '@temporalio/activity';
import type { Session } from '../../../db/common/session';
import { openSession } from '../../../db/connect';
import { capabilitiesOf } from '../../../db/registry';
import type { Project } from '../../runtime/project';
import { newRunReport } from '../../runtime/run';
import { claimSlot, isKnownSchedule } from '../../state/batch-slots';
import { withExistingState } from '../../state/existing-state';
import { isRecorded, unendedBatchRuns } from '../../state/runs';
import { dueSlot } from '../batches/slots';
import { batchRunStart, recordSharedRun, unlessRunning } from '../batches/start';
import { watchSharedRuns } from '../notifications/shared-runs';
import type { Activities, Order, UnitTask } from '../temporal/contract';
import { endStep } from '../temporal/ending';
import { temporalOf } from '../temporal/server';
import { Attempt, type Subject } from './attempt';
import { Refusal, type Host } from './host';
import { StepWork } from './step-work';

type Task = Omit<UnitTask, 'stepRunId' | 'lane' | 'unit'>;

/** `current` gives Temporal's context of the activity that calls it. */
export function activitiesOf(host: Host, current: () => Context): Activities {
  /** Answers with nothing if the run is over. */
  const attempting = async <T>(
    task: Task,
    subject: Subject,
    work: (step: StepWork) => Promise<T>,
  ): Promise<T | undefined> => {
    const known = await host.step(task, task.runId, task.step);
    return withRecordedRun(known.project, task.runId, async (guard) => {
      const attempt = new Attempt(guard, subject, current().cancellationSignal);
      try {
        await attempt.begin();
        attempt.signal.throwIfAborted();
        return await work(await StepWork.open(known, attempt, task, host.context, current().info.attempt > 1));
      } catch (error) {
        if (attempt.runIsOver) return undefined;
        throw error;
      } finally {
        await attempt.end();
      }
    });
  };

  return {
    claimSlot: async (order, firedAt) =>
      recordSlotRun(
        host,
        order,
        current().info.workflowExecution?.workflowId ?? '',
        new Date(Math.max(firedAt, Date.now())),
      ),

    async beginStep({ order, runId, step }) {
      const subject: Subject = { runIds: [runId], name: String(step) };
      return (await attempting({ ...order, runId, step }, subject, (work) => work.begin())) ?? null;
    },

    async performUnit(task) {
      const subject: Subject = { runIds: [task.runId, task.stepRunId], name: `${task.lane} ${task.unit}` };
      const reports = await attempting(task, subject, (work) => work.performUnit(task));
      for (const report of reports ?? []) host.performed(task.stepRunId, report);
      return reports !== undefined;
    },

    async endStep({ order, runId, step }, trouble) {
      host.forget(runId, step);
      // Without the caller's environment, a worker can still tell it so if they share the target.
      const project = await host.anyProject();
      const { name = '', continueOnError = false } = order.steps[step] ?? {};
      return withRecordedRun(project, runId, async (session) => {
        const outcome = await endStep(session, runId, { name, continueOnError }, trouble);
        await watchSharedRuns(session, project, host.context, runId);
        return outcome;
      });
    },
  };
}

/** The run's record is what shows that this worker has the caller's target. */
async function withRecordedRun<T>(project: Project, runId: string, work: (session: Session) => Promise<T>): Promise<T> {
  const target = project.target();
  if (capabilitiesOf(target).singleSession) throw new Refusal('target');
  const session = await openSession(target);
  try {
    if (!(await isRecorded(session, runId))) throw new Refusal('target');
    return await work(session);
  } finally {
    await session.close();
  }
}

/** The target decides which slot is due, as it does for a scheduler. Any worker records it, so that a refusal shows. */
async function recordSlotRun(
  host: Host,
  order: Order,
  workflowId: string,
  now: Date,
): ReturnType<Activities['claimSlot']> {
  const project = await host.anyProject();
  const server = temporalOf(project);
  if (order.environment !== project.environment) throw new Refusal('environment');
  if (!server || !order.timing) throw new Refusal('catalog');
  const batch = { name: order.batch, steps: [], ...order.timing };
  const unended = await withExistingState(project.target(), undefined, async (session) =>
    (await isKnownSchedule(session, batch)) ? unendedBatchRuns(session, batch.name) : undefined,
  );
  if (!unended) throw new Refusal('target');
  const own = unended.find(({ workflow }) => workflow?.id === workflowId);
  if (own) return { runId: own.runId };
  const job = { project, batch, context: host.context };
  const claim = await unlessRunning(job, async (recorder) => {
    const { slot } = await dueSlot(recorder, batch, now);
    if (!slot) return 'none' as const;
    const report = newRunReport(batchRunStart(job, { runTime: { at: slot.toISOString(), timezone: batch.timezone } }));
    report.workflow = { id: workflowId, server: server.label };
    await recorder.transaction(async () => {
      await claimSlot(recorder, batch, slot);
      await recordSharedRun(recorder, report, order);
    });
    host.context.watcher?.started(report, project);
    return { runId: report.runId };
  });
  return claim ?? 'busy';
}
