import type { Endpoint } from '../../db/common/connector';
import type { Session } from '../../db/common/session';
import { openSession } from '../../db/connect';
import type { RunReport } from '../../protocol/runs';
import { withExistingState } from '../state/existing-state';
import { MIGRATIONS } from '../state/migrations';
import { holdRun, recordProgress, recordRunEnd } from '../state/runs';
import { stateVersion } from '../state/schema';

/** Where a run shows its progress to other processes, and finds their requests. */
export interface StatusStore {
  /** Answers whether someone has asked for the run to be aborted. */
  post(run: RunReport): Promise<boolean>;
  /** Cuts short a `post` that is waiting. */
  interrupt?(): void;
  close(ended: RunReport): Promise<void>;
}

/** A server keeps a run's status in the run's own row. It takes a session of its own, since the run's are in transactions. */
export class StatusTable implements StatusStore {
  private readonly interruption = new AbortController();
  private session?: Session;
  private posted = false;
  private posting = false;

  constructor(private readonly target: Endpoint) {}

  post(run: RunReport): Promise<boolean> {
    this.posting = true;
    return this.record(run).finally(() => (this.posting = false));
  }

  private async record(run: RunReport): Promise<boolean> {
    if (!this.session?.usable) {
      await this.session?.close();
      this.session = await openSession(this.target, { signal: this.interruption.signal });
      await holdRun(this.session, run.runId);
    }
    // Whether to set the target up is for the job to decide.
    if (!this.posted && (await stateVersion(this.session)) < MIGRATIONS.length) return false;
    this.posted = true;
    return recordProgress(this.session, run);
  }

  interrupt(): void {
    if (this.posting) this.interruption.abort();
  }

  async close(ended: RunReport): Promise<void> {
    try {
      // A post may have added the row of a run that never began.
      const record = (session: Session): Promise<void> => recordRunEnd(session, ended);
      const anew = (): Promise<unknown> => withExistingState(this.target, undefined, record);
      if (this.posted) await (this.session?.usable ? record(this.session).catch(anew) : anew());
    } finally {
      await this.session?.close();
    }
  }
}
