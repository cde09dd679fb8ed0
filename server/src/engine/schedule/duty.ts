import type { RunReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import type { Project } from '../project';

/** One waking of the scheduler. */
export interface Wake {
  /** Read afresh for this wake. */
  project: Project;
  context: JobContext;
  /** When the wake began, by the scheduler's clock. */
  now: Date;
  /** Asks for the next wake to come no later than this. */
  wakeBy(time: Date): void;
  /** Lets work outlast the wake. The scheduler waits for it before it ends. */
  carryOn(work: Promise<void>): void;
  /** Reports a run that was made. */
  ran(run: RunReport): void;
  /** Reports what went wrong outside a run. The wake goes on. */
  failed(error: unknown, subject?: string): void;
}

/** Something that the scheduler sees to at each wake. It leaves no connection open. */
export type Duty = (wake: Wake) => Promise<void>;
