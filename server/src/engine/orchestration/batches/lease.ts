import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../../../db/common/connector';
import type { Session } from '../../../db/common/session';
import { openSession } from '../../../db/connect';
import { capabilitiesOf } from '../../../db/registry';
import { Failure } from '../../../protocol/failure';
import type { JobContext } from '../../runtime/context';
import { retrying } from '../../runtime/retry';
import { holdRun } from '../../state/runs';
import { lockKey } from '../../target/locks';

const PROBE_MS = 1000;

export function batchLock(name: string): string {
  return lockKey('batch', name);
}

/** Keeps a batch's lock through the loss of the session that has it, which the batch's steps would outlive. */
export class BatchLease {
  private readonly losing = new AbortController();
  private readonly ending = new AbortController();
  private readonly probing: Promise<void>;
  private current: Promise<Session>;
  /** Aborted, with the reason, once another run has taken the lock. */
  readonly lost = this.losing.signal;

  constructor(
    private readonly first: Session,
    private readonly held: { target: Endpoint; batch: string; runId: string; emit: JobContext['emit'] },
  ) {
    this.current = Promise.resolve(first);
    this.probing = capabilitiesOf(held.target).singleSession ? Promise.resolve() : this.probe();
  }

  /** Lends the session that has the lock, to one borrower at a time. */
  use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const before = this.current;
    const session = before.then((last) => this.renewed(last));
    const result = session.then(work);
    this.current = result.then(() => session).catch(() => session.catch(() => before));
    return result;
  }

  async close(): Promise<void> {
    this.ending.abort();
    await this.probing;
    const session = await this.current;
    if (session !== this.first) await session.close();
  }

  private async probe(): Promise<void> {
    const { signal } = this.ending;
    while (await sleep(PROBE_MS, true, { signal }).catch(() => false)) {
      await this.use(() => Promise.resolve()).catch(() => undefined);
    }
  }

  private async renewed(last: Session): Promise<Session> {
    const { target, batch, runId, emit } = this.held;
    this.lost.throwIfAborted();
    if (capabilitiesOf(target).singleSession || (await last.query('select').catch(() => undefined))) return last;
    await last.close();
    return retrying({ context: { signal: this.ending.signal, emit }, name: batch }, async () => {
      const session = await openSession(target);
      try {
        // Another starter may have it for a moment, and then finds this run alive.
        await holdRun(session, runId);
        for (let tries = 0; tries < 10; tries++, await sleep(200)) {
          const { rows } = await session.query('select pg_try_advisory_lock($1) as locked', [batchLock(batch)]);
          if (rows[0]?.locked === 't') return session;
        }
        const message = `Another run of "${batch}" started while this one had lost the target, so this one stopped.`;
        this.losing.abort(new Failure(message));
        throw this.lost.reason;
      } catch (error) {
        await session.close();
        throw error;
      }
    });
  }
}
