import type { Endpoint } from '../db/endpoint';
import type { Session } from '../db/session';
import type { JobEvent, JobScope, RunReport, RunTime } from '../protocol/jobs';
import type { CatalogOnDisk } from './project';
import type { WorkUnit } from './units';

/** What every job runs with. */
export interface JobContext extends JobScope {
  /** Aborting rolls back whatever has not committed. */
  signal: AbortSignal;
  /** Set by a batch, in place of the time at which the job starts. */
  runTime?: RunTime;
  /** The batch that the job is a step of. The workers that share a step give its run the same id. */
  parent?: Partial<Pick<RunReport, 'batch' | 'parentRunId' | 'stepKey' | 'runId' | 'workflow'>>;
  /** The step's runs from before a restart. */
  earlier?: RunReport[];
  /** The catalog as a worker has compared it with its caller's, in place of the files as they are by now. */
  saved?: CatalogOnDisk;
  /** Takes the job's units. The job then performs none, and leaves its run open. */
  handOver?(units: WorkUnit[]): void;
  /** Is told of each session before a unit's work commits in it, and throws if another worker has taken that over. */
  enlist?(session: Session): Promise<void>;
  /** Another worker may have been at this unit. */
  isRepeat?: boolean;
  /** Is told of the job's run as it is made. */
  watch?(run: RunReport, target: () => Endpoint): void;
  emit(event: JobEvent): void;
  /** Gets each error that failed a part of a run, whose report keeps only the message. */
  trace?(error: unknown): void;
}
