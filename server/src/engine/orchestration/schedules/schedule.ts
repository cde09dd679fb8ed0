import { explain, Failure, messageOf } from '../../../protocol/failure';
import type { ReplicationRequests, ReplicationResults } from '../../../protocol/replications';
import type { JobEvent } from '../../../protocol/runs';
import { systemClock, type Clock } from '../../runtime/clock';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { batchTask } from './batches';
import { replicationTask } from './replications';
import type { ScheduledTask, Tick } from './tick';
import { watchTask } from './watch';

/** Each scheduler makes its own, so that a task can remember something from one tick to the next. */
const TASKS: (() => ScheduledTask)[] = [replicationTask, batchTask, watchTask];

/** An edit of the catalog is seen within this time, however long its periods are. */
const LONGEST_SLEEP_MS = 60_000;

type Outcome = ReplicationResults['schedule'];

type Reporting = Pick<Tick, 'failed' | 'carryOn'>;

export async function schedule(
  { once }: ReplicationRequests['schedule'],
  outer: JobContext,
  clock: Clock = outer.clock ?? systemClock,
): Promise<Outcome> {
  const tasks = TASKS.map((make) => make());
  const outcome: Outcome = { runs: [], errors: [] };
  const emit = (event: JobEvent): void => {
    if (once && event.type === 'run.finished') outcome.runs.push(event.report);
    outer.emit(event);
  };
  const context = { ...outer, emit };
  const pending = new Set<Promise<void>>();
  const reporting = reportingTo(context, pending, once ? outcome : undefined);
  let pause = LONGEST_SLEEP_MS;
  while (!context.signal.aborted) {
    const now = clock.now();
    const next = await runTick(tasks, context, now, reporting);
    if (once) break;
    // A catalog that cannot be read names no period, so the last one holds.
    if (next !== undefined) pause = next - now.getTime();
    await clock.sleep(Math.min(pause, Math.max(0, now.getTime() + pause - clock.now().getTime())), context.signal);
  }
  while (pending.size > 0) await Promise.all(pending);
  return outcome;
}

/** A scheduler that keeps running collects no outcome, and tells of each error as it comes. */
function reportingTo(context: JobContext, pending: Set<Promise<void>>, outcome: Outcome | undefined): Reporting {
  const carryOn = (work: Promise<void>): void => {
    pending.add(work);
    void work.finally(() => pending.delete(work));
  };
  return {
    carryOn,
    failed: (error, subject, isBatch): void => {
      if (context.signal.aborted) return;
      context.trace?.(error);
      const message = subject === undefined ? messageOf(error) : `${subject}: ${messageOf(error)}`;
      const told = isBatch
        ? context.watcher?.failedToStart('batch', error, subject)
        : context.watcher?.failedToStart('schedule', new Failure(message));
      if (told) carryOn(told);
      if (outcome) outcome.errors.push({ ...explain(error), message });
      else
        context.emit({
          ...explain(error),
          type: 'notice',
          message: `${message}\nThe scheduler will try again.`,
          failed: true,
        });
    },
  };
}

/** Answers with the time of the next tick, unless the catalog cannot be read. */
async function runTick(
  tasks: ScheduledTask[],
  context: JobContext,
  now: Date,
  reporting: Reporting,
): Promise<number | undefined> {
  const project = await Project.open(context).catch(reporting.failed);
  if (!project) return undefined;
  let next = now.getTime() + LONGEST_SLEEP_MS;
  const wakeBy = (time: Date): void => void (next = Math.min(next, time.getTime()));
  for (const task of tasks) {
    if (!context.signal.aborted) await task({ project, context, now, wakeBy, ...reporting }).catch(reporting.failed);
  }
  return next;
}
