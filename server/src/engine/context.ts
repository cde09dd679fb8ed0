import type { JobEvent, JobScope } from '../protocol/jobs';

/** What every job runs with. */
export interface JobContext extends JobScope {
  /** Aborting rolls back whatever has not committed. */
  signal: AbortSignal;
  emit(event: JobEvent): void;
}
