import { messageOf } from '../../protocol/failure';
import type { ReplicationRequests, ReplicationResults } from '../../protocol/replications';
import type { RunReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import { Project } from '../project';
import { batchDuty } from './batches';
import { systemClock, type Clock } from './clock';
import type { Duty, Wake } from './duty';
import { replicationDuty } from './replications';

/** Each scheduler makes its own, so that a duty can remember something from one wake to the next. */
const DUTIES: (() => Duty)[] = [replicationDuty, batchDuty];

/** An edit of the catalog is seen within this time, however long its periods are. */
const LONGEST_SLEEP_MS = 60_000;

type Outcome = ReplicationResults['schedule'];

type Reporting = Pick<Wake, 'ran' | 'failed' | 'carryOn'>;

export async function schedule(
  { once }: ReplicationRequests['schedule'],
  context: JobContext,
  clock: Clock = systemClock,
): Promise<Outcome> {
  const duties = DUTIES.map((make) => make());
  const outcome: Outcome = { runs: [], errors: [] };
  const pending = new Set<Promise<void>>();
  const reporting = reportingTo(context, pending, once ? outcome : undefined);
  let pause = LONGEST_SLEEP_MS;
  while (!context.signal.aborted) {
    const now = clock.now();
    const next = await wakeUp(duties, context, now, reporting);
    if (once) break;
    // A catalog that cannot be read names no period, so the last one holds.
    if (next !== undefined) pause = next - now.getTime();
    await clock.sleep(Math.min(pause, Math.max(0, now.getTime() + pause - clock.now().getTime())), context.signal);
  }
  await Promise.all(pending);
  return outcome;
}

/** A scheduler that keeps running collects no outcome, and tells of each error as it comes. */
function reportingTo(context: JobContext, pending: Set<Promise<void>>, outcome: Outcome | undefined): Reporting {
  return {
    ran: (report: RunReport): void => {
      outcome?.runs.push(report);
      context.emit({ type: 'ran', report });
    },
    failed: (error, subject): void => {
      if (context.signal.aborted) return;
      context.trace?.(error);
      const message = subject === undefined ? messageOf(error) : `${subject}: ${messageOf(error)}`;
      if (outcome) outcome.errors.push(message);
      else context.emit({ type: 'notice', message: `${message}\nThe scheduler will try again.`, failed: true });
    },
    carryOn: (work): void => {
      pending.add(work);
      void work.finally(() => pending.delete(work));
    },
  };
}

/** Answers with the time of the next wake, unless the catalog cannot be read. */
async function wakeUp(
  duties: Duty[],
  context: JobContext,
  now: Date,
  reporting: Reporting,
): Promise<number | undefined> {
  const project = await Project.open(context).catch(reporting.failed);
  if (!project) return undefined;
  let next = now.getTime() + LONGEST_SLEEP_MS;
  const wakeBy = (time: Date): void => void (next = Math.min(next, time.getTime()));
  for (const duty of duties) {
    if (!context.signal.aborted) await duty({ project, context, now, wakeBy, ...reporting }).catch(reporting.failed);
  }
  return next;
}
