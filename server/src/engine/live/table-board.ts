import { openSession } from '../../db/connect';
import type { Endpoint } from '../../db/endpoint';
import type { Session } from '../../db/session';
import type { RunReport } from '../../protocol/jobs';
import { withExistingState } from '../state/existing-state';
import { MIGRATIONS } from '../state/migrations';
import { holdRun, recordProgress, recordRunEnd } from '../state/runs';
import { stateVersion } from '../state/schema';
import type { Board } from './board';

/** A server's board is the run's own row. It takes a session of its own, since the run's are in transactions. */
export class TableBoard implements Board {
  private readonly interruption = new AbortController();
  private session?: Session;
  private posted = false;

  constructor(private readonly target: Endpoint) {}

  async post(run: RunReport): Promise<boolean> {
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
    this.interruption.abort();
  }

  async close(ended: RunReport): Promise<void> {
    try {
      // A job that throws does not record its end.
      if (this.posted) await withExistingState(this.target, undefined, (session) => recordRunEnd(session, ended));
    } finally {
      await this.session?.close();
    }
  }
}
