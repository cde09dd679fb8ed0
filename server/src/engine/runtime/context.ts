import type { JobScope, ResultSink } from '../../protocol/jobs';
import type { JobEvent, RunReport } from '../../protocol/runs';
import type { Clock } from './clock';
import type { CatalogOnDisk, Project } from './project';

/** What every job runs with. */
export interface JobContext extends JobScope {
  /** Aborting rolls back whatever has not committed. */
  signal: AbortSignal;
  emit(event: JobEvent): void;
  sink?: ResultSink;
  /** Gets each error that failed a part of a run, whose report keeps only the message. */
  trace?(error: unknown): void;
  /** In place of the process's own environment variables. */
  env?: NodeJS.ProcessEnv;
  /** Times the pauses between attempts. */
  clock?: Clock;
  /** In place of the catalog's files as they are by now. */
  catalog?: CatalogOnDisk;
  step?: BatchContext;
  watcher?: RunWatcher;
}

/** Follows a job's runs, but for dry ones. It never fails one, and does not make one wait for another server. */
export interface RunWatcher {
  started(run: RunReport, project: Project): void;
  /** The run is recorded by now, if it can be. */
  ended(run: RunReport, project: Project): Promise<void>;
  /** Something went wrong outside any run. */
  failedToStart(kind: RunReport['kind'] | 'schedule', error: unknown, batch?: string): Promise<void>;
}

/** What a job knows of the batch that it is a step of. */
export interface BatchContext extends Pick<RunReport, 'batch' | 'parentRunId' | 'stepKey' | 'runTime'> {
  /** The step's runs from before a restart. */
  earlier: RunReport[];
}
