import type { JobContext } from '../../runtime/context';
import type { Project } from '../../runtime/project';

/** One turn of the scheduler. */
export interface Tick {
  /** Read afresh for this tick. */
  project: Project;
  context: JobContext;
  /** When the tick began, by the scheduler's clock. */
  now: Date;
  /** Asks for the next tick to come no later than this. */
  wakeBy(time: Date): void;
  /** Lets work outlast the tick. The scheduler waits for it before it ends. */
  carryOn(work: Promise<void>): void;

  /** Reports what went wrong outside a run. The tick goes on. */
  failed(error: unknown, subject?: string, isBatch?: boolean): void;
}

/** Something that the scheduler sees to at each tick. It leaves no connection open. */
export type ScheduledTask = (tick: Tick) => Promise<void>;
