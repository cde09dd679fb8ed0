import type { Endpoint } from '../db/endpoint';
import type { JobEvent, JobScope, RunReport, RunTime } from '../protocol/jobs';

/** What every job runs with. */
export interface JobContext extends JobScope {
  /** Aborting rolls back whatever has not committed. */
  signal: AbortSignal;
  /** Set by a batch, in place of the time at which the job starts. */
  runTime?: RunTime;
  /** The batch that the job is a step of. */
  parent?: { batch: string; parentRunId: string; stepKey: string };
  /** Is told of the job's run as it is made. */
  watch?(run: RunReport, target: () => Endpoint): void;
  emit(event: JobEvent): void;
  /** Gets each error that failed a part of a run, whose report keeps only the message. */
  trace?(error: unknown): void;
}
