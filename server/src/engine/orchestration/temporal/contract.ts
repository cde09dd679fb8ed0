/**
 * All that passes through Temporal, and so stays in its history: names, numbers and a digest. Plans, results and error
 * messages can show values, and are kept in the target.
 */

export const WORKFLOW = 'tidemarkBatch';

/** What a caller or a schedule asks for. */
export interface Order {
  batch: string;
  environment: string;
  /** Of the caller's catalog files. */
  digest: string;
  steps: { name: string; continueOnError: boolean }[];
  /** How long a worker may give no sign of life before its work goes to another. Histories hold this name. */
  patienceMs: number;
  /** The run that the caller has recorded. A schedule has none. */
  runId?: string;
  /** A schedule's own, by which its slot is claimed. */
  timing?: { schedule: string; timezone: string };
}

/** The units that use the same connections. They are numbered from 0, and `width` of them run at once. */
export interface Lane {
  next: number;
  size: number;
  width: number;
}

export interface OpenStep {
  stepRunId: string;
  lanes: Lane[];
}

/** How far a workflow had come when it continued as a new one. */
export interface Position {
  step: number;
  open?: OpenStep;
}

/** Why a worker refused an activity, or why Temporal gave up on it. */
export type Trouble = 'catalog' | 'environment' | 'target' | 'unavailable' | 'silent' | 'cancelled';

export const REFUSALS: readonly Trouble[] = ['catalog', 'environment', 'target'];

export interface StepTask {
  order: Order;
  runId: string;
  step: number;
}

export interface UnitTask extends Pick<Order, 'batch' | 'environment' | 'digest'>, Omit<StepTask, 'order'> {
  stepRunId: string;
  lane: number;
  unit: number;
}

/** Each is safe to repeat. */
export interface Activities {
  /** Records the run of a schedule's slot, if one is due by `firedAt` or by now. */
  claimSlot(order: Order, firedAt: number): Promise<{ runId: string } | 'busy' | 'none'>;
  /** Plans a step that has units, and performs any other. */
  beginStep(task: StepTask): Promise<OpenStep | null>;
  /** Answers whether the run goes on. */
  performUnit(task: UnitTask): Promise<boolean>;
  /** Records the step's line, and after the last one the run's end. Answers whether a step follows. */
  endStep(task: StepTask, trouble: Trouble | null): Promise<'next' | 'succeeded' | 'failed' | 'aborted'>;
}
