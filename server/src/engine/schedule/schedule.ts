import { messageOf } from '../../protocol/failure';
import type { ReplicationRequests, ReplicationResults } from '../../protocol/replications';
import type { RunReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import { Project } from '../project';
import { systemClock, type Clock } from './clock';
import type { Duty, Wake } from './duty';
import { replicationDuty } from './replications';

/** Each scheduler makes its own, so that a duty can remember something from one wake to the next. */
const DUTIES: (() => Duty)[] = [replicationDuty];

/** An edit of the catalog is seen within this time, however long its periods are. */
const LONGEST_SLEEP_MS = 60_000;

type Outcome = ReplicationResults['schedule'];

export async function schedule(
  { once }: ReplicationRequests['schedule'],
  context: JobContext,
  clock: Clock = systemClock,
): Promise<Outcome> {
  const duties = DUTIES.map((make) => make());
  if (once) return (await wakeUp(duties, context, clock.now())).outcome;
  let pause = LONGEST_SLEEP_MS;
  while (!context.signal.aborted) {
    const now = clock.now();
    const { outcome, next } = await wakeUp(duties, context, now);
    for (const error of outcome.errors)
      context.emit({ type: 'notice', message: `${error}\nThe scheduler will try again.`, failed: true });
    // A catalog that cannot be read names no period, so the last one holds.
    if (next !== undefined) pause = next - now.getTime();
    await clock.sleep(Math.min(pause, Math.max(0, now.getTime() + pause - clock.now().getTime())), context.signal);
  }
  return { runs: [], errors: [] };
}

async function wakeUp(duties: Duty[], context: JobContext, now: Date): Promise<{ outcome: Outcome; next?: number }> {
  const outcome: Outcome = { runs: [], errors: [] };
  const failed: Wake['failed'] = (error, subject) => {
    if (context.signal.aborted) return;
    context.trace?.(error);
    outcome.errors.push(subject === undefined ? messageOf(error) : `${subject}: ${messageOf(error)}`);
  };
  const project = await Project.open(context).catch((error: unknown) => failed(error));
  if (!project) return { outcome };

  let next = now.getTime() + LONGEST_SLEEP_MS;
  const wakeBy = (time: Date): void => void (next = Math.min(next, time.getTime()));
  const ran = (report: RunReport): void => {
    outcome.runs.push(report);
    context.emit({ type: 'ran', report });
  };
  for (const duty of duties) {
    if (!context.signal.aborted) await duty({ project, context, now, wakeBy, ran, failed }).catch(failed);
  }
  return { outcome, next };
}
