/**
 * A source's tables are locked while they are read, so a population must not wait for the sandbox meanwhile. It takes the
 * sandbox's table locks first. What it cannot take beforehand, such as a row that a trigger needs, it waits for only briefly.
 */
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { Session } from '../../../db/common/session';
import { watchingLockWaits } from '../../target/lock-waits';
import type { Feed } from './plan-feeds';
import type { Population } from './population';

const TIMEOUT_MS = 5000;
const LOCK_NOT_AVAILABLE = '55P03';

/** The schema has to be rolled back, which lets go of the sources, and written again. */
export class SandboxBusy extends Error {}

export class SandboxWaits {
  private told: string | undefined;
  private waitsSeen = 0;

  constructor(
    private readonly job: Population,
    private readonly schema: string,
    private readonly feeds: Feed[],
  ) {}

  /** Runs `work`, and says whom it waits for. */
  watch<T>(session: Session, work: () => Promise<T>): Promise<T> {
    return watchingLockWaits(this.job.sandbox, session, (whom) => this.tell(whom), work);
  }

  /** For the part of `watch` that reads the sources. A `lock_timeout` of the user's own stays, and fails the schema. */
  async briefly(session: Session, work: () => Promise<void>): Promise<void> {
    const { count } = await session.query(
      `select set_config('lock_timeout', '${TIMEOUT_MS}', true) where current_setting('lock_timeout') = '0'`,
    );
    if (count === 0) return work();
    const seenBefore = this.waitsSeen;
    try {
      await work();
    } catch (error) {
      const timedOut = error instanceof DatabaseFailure && error.code === LOCK_NOT_AVAILABLE;
      throw timedOut && this.waitsSeen > seenBefore ? new SandboxBusy(error.message, { cause: error }) : error;
    }
    await session.query('set local lock_timeout = 0');
  }

  private tell(whom: string): void {
    const { context, sandbox } = this.job;
    this.waitsSeen++;
    if (whom === this.told) return;
    this.told = whom;
    for (const { object, name } of this.feeds) this.job.run.progressOf(object, name)('waiting', 0);
    context.emit({
      type: 'notice',
      message: `Schema "${this.schema}" waits in connection "${sandbox.name}" for ${whom}.`,
    });
  }
}
