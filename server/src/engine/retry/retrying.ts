import { setTimeout as sleep } from 'node:timers/promises';
import { isTransient } from '../../db/transient';
import { messageOf } from '../../protocol/failure';
import type { JobContext } from '../context';

/** Together they outlast a server's restart. */
const PAUSES_MS = [250, 1000, 3000, 8000];

export interface Retry {
  context: Pick<JobContext, 'signal' | 'emit'>;
  /** What the notices are about. */
  name: string;
  /** The run has not been in touch with this server yet, so one that is down is reported at once. */
  firstContact?: boolean;
  pausesMs?: number[];
}

/** Runs `attempt`, and again after each transient error, a few times. It must be safe to repeat: see `once`. */
export async function retrying<T>(retry: Retry, attempt: () => Promise<T>): Promise<T> {
  const { context, name, firstContact, pausesMs = PAUSES_MS } = retry;
  const { signal } = context;
  for (let failed = 0; ; failed++) {
    try {
      return await attempt();
    } catch (error) {
      const pause = pausesMs[failed];
      if (pause === undefined || signal.aborted || !isTransient(error, failed > 0 || !firstContact)) throw error;
      const next = `attempt ${failed + 2} of ${pausesMs.length + 1}`;
      context.emit({ type: 'notice', message: `${name}: trying again (${next}) after this: ${messageOf(error)}` });
      // Two runs that deadlocked must not come back in step.
      await sleep(pause * (0.75 + Math.random() / 2), undefined, { signal }).catch(() =>
        Promise.reject(error as Error),
      );
    }
  }
}
