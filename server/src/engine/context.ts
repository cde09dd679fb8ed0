import type { JobEvent, JobScope } from '../protocol/jobs';

/** What every job runs with. */
export interface JobContext extends JobScope {
  /** Aborting rolls back whatever has not committed. */
  signal: AbortSignal;
  emit(event: JobEvent): void;
  /** Gets each error that failed a part of a run, whose report keeps only the message. */
  trace?(error: unknown): void;
}
