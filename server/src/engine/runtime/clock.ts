import { setTimeout } from 'node:timers/promises';

/** The engine's access to time, where it waits for long. */
export interface Clock {
  now(): Date;
  /** Ends early, and without an error, once `signal` is aborted. */
  sleep(milliseconds: number, signal: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => new Date(),
  sleep: (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal }).catch(() => undefined),
};
