import type { RunReport } from '../../protocol/jobs';

/** Where a run shows its progress to other processes, and finds their requests. */
export interface Board {
  /** Answers whether someone has asked for the run to be aborted. */
  post(run: RunReport): Promise<boolean>;
  /** Cuts short a `post` that is waiting. */
  interrupt?(): void;
  close(ended: RunReport): Promise<void>;
}
