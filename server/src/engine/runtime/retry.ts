import { breakdownOf, isTransient } from '../../db/common/database-failure';
import { messageOf } from '../../protocol/failure';
import { systemClock } from './clock';
import type { JobContext } from './context';

/** Together they outlast a server's restart. */
const PAUSES_MS = [250, 1000, 3000, 8000];

export interface Retry {
  context: Pick<JobContext, 'signal' | 'emit' | 'clock'>;
  /** What the notices are about. */
  name: string;
  /** The run has not been in touch with this server yet, so one that is down is reported at once. An attempt can clear it. */
  firstContact?: boolean;
  pausesMs?: number[];
}

/** Errors that have had their attempts, which an enclosing retry must not multiply. */
const spent = new WeakSet<Error>();

/** Jobs that have just waited for a server in vain. Each of a thousand objects must not wait for it in its turn. */
const cutOff = new WeakSet<Retry['context']>();

/** Runs `attempt`, and again after each transient error, a few times. It must be safe to repeat: see `settled`. */
export async function retrying<T>(retry: Retry, attempt: () => Promise<T>): Promise<T> {
  const { context, name, pausesMs = PAUSES_MS } = retry;
  for (let failed = 0; ; failed++) {
    try {
      const result = await attempt();
      cutOff.delete(context);
      return result;
    } catch (error) {
      const reached = failed > 0 || !(retry.firstContact || cutOff.has(context));
      if (!(error instanceof Error) || context.signal.aborted || spent.has(error) || !isTransient(error, reached))
        throw error;
      const pause = pausesMs[failed];
      if (pause === undefined) {
        spent.add(error);
        if (breakdownOf(error) === 'unreached') cutOff.add(context);
        throw error;
      }
      const next = `attempt ${failed + 2} of ${pausesMs.length + 1}`;
      context.emit({ type: 'notice', message: `${name}: trying again (${next}) after this: ${messageOf(error)}` });
      // Any number of a job's objects can be waiting here, so each listens to a signal of its own.
      const signal = AbortSignal.any([context.signal]);
      // Two runs that deadlocked must not come back in step.
      await (context.clock ?? systemClock).sleep(pause * (0.75 + Math.random() / 2), signal);
      if (signal.aborted) throw error;
    }
  }
}
