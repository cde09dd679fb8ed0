import type { JobScope } from '../../protocol/jobs';
import type { JobEvent, RunReport } from '../../protocol/runs';
import type { Clock } from './clock';
import type { CatalogOnDisk } from './project';

/** What every job runs with. */
export interface JobContext extends JobScope {
  /** Aborting rolls back whatever has not committed. */
  signal: AbortSignal;
  emit(event: JobEvent): void;
  /** Gets each error that failed a part of a run, whose report keeps only the message. */
  trace?(error: unknown): void;
  /** In place of the process's own environment variables. */
  env?: NodeJS.ProcessEnv;
  /** Times the pauses between attempts. */
  clock?: Clock;
  /** In place of the catalog's files as they are by now. */
  catalog?: CatalogOnDisk;
  step?: BatchContext;
}

/** What a job knows of the batch that it is a step of. */
export interface BatchContext extends Pick<RunReport, 'batch' | 'parentRunId' | 'stepKey' | 'runTime'> {
  /** The step's runs from before a restart. */
  earlier: RunReport[];
}
