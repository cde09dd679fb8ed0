import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../../db/common/session';
import type { JobEvent, ObjectProgress } from '../../../protocol/runs';
import { recordPartProgress } from '../../state/run-parts';
import { holdRun, mustStop } from '../../state/runs';
import { lockKey } from '../../target/locks';
import { evict } from '../temporal/fence';

const BEAT_MS = 1000;
const SLOT_POLL_MS = 200;

export interface Subject {
  /** The batch's run, and then the step's, if the attempt is at one of that step's units. */
  runIds: [string, ...string[]];
  /** Tells the work from all other work of those runs. */
  name: string;
}

/**
 * One worker's attempt at an activity. Its guard, a session of the target, shows that the runs are alive, reports
 * progress, learns of an abort and holds the connection slots. Without its guard, an attempt can commit nothing.
 */
export class Attempt {
  private readonly aborting = new AbortController();
  private readonly ending = new AbortController();
  private readonly ownKey = lockKey('attempt', randomUUID());
  private readonly workKey: string;
  private readonly progress = new Map<string, ObjectProgress>();
  private queue: Promise<unknown> = Promise.resolve();
  private beating?: Promise<void>;
  readonly signal = this.aborting.signal;
  /** The run was aborted or has ended, as opposed to this attempt being cut short. */
  runIsOver = false;

  constructor(
    private readonly guard: Session,
    private readonly subject: Subject,
    cancellation: AbortSignal,
  ) {
    this.workKey = lockKey('work', ...subject.runIds, subject.name);
    if (cancellation.aborted) this.aborting.abort();
    cancellation.addEventListener('abort', () => this.aborting.abort());
  }

  /** Afterwards, whatever earlier attempts did is either committed or rolled back. */
  async begin(): Promise<void> {
    await this.mark(this.guard);
    await evict(this.guard, this.workKey, this.ownKey);
    await this.report();
    this.beating = this.beat();
  }

  /** The session is marked before the guard is asked, so a later attempt either finds the mark or has ended the guard. */
  readonly enlist = async (session: Session): Promise<void> => {
    await this.mark(session);
    await this.use((guard) => guard.query('select')).catch(() => this.aborting.abort());
    this.signal.throwIfAborted();
    await evict(session, this.workKey, this.ownKey);
  };

  /** Lends the guard, to one borrower at a time. */
  use<T>(work: (guard: Session) => Promise<T>): Promise<T> {
    const result = this.queue.then(() => work(this.guard));
    this.queue = result.catch(() => undefined);
    return result;
  }

  note(event: JobEvent): void {
    if (event.type !== 'object.progress') return;
    const { name, phase, rows, estimatedRows } = event;
    this.progress.set(name, { name, phase, rows, estimatedRows });
  }

  /** Runs `work` with one slot of each connection. Everyone takes them in one order, so no two wait for each other. */
  async withSlots<T>(limits: Map<string, number>, work: () => Promise<T>): Promise<T> {
    const held: string[] = [];
    try {
      for (const name of [...limits.keys()].sort()) held.push(await this.takeSlot(name, limits.get(name) ?? 1));
      return await work();
    } finally {
      for (const key of held) {
        await this.use((guard) => guard.query('select pg_advisory_unlock($1)', [key])).catch(() => undefined);
      }
    }
  }

  async end(): Promise<void> {
    this.ending.abort();
    await this.beating;
  }

  private async takeSlot(connection: string, limit: number): Promise<string> {
    for (; ; await sleep(SLOT_POLL_MS, undefined, { signal: this.signal })) {
      for (let slot = 0; slot < limit; slot++) {
        const key = lockKey('slot', connection, String(slot));
        const { rows } = await this.use((guard) => guard.query('select pg_try_advisory_lock($1) as taken', [key]));
        if (rows[0]?.taken === 't') return key;
      }
    }
  }

  /** Its own key comes first, or its other sessions would take it for a rival's. */
  private async mark(session: Session): Promise<void> {
    for (const key of [this.ownKey, this.workKey]) await session.query('select pg_advisory_lock_shared($1)', [key]);
    for (const runId of this.subject.runIds) await holdRun(session, runId);
  }

  private async beat(): Promise<void> {
    while (await sleep(BEAT_MS, true, { signal: this.ending.signal }).catch(() => false)) {
      await this.report().catch(() => this.aborting.abort());
    }
  }

  private report(): Promise<void> {
    const { runIds } = this.subject;
    return this.use(async (guard) => {
      const progress = [...this.progress.values()];
      this.progress.clear();
      if (progress.length > 0) await recordPartProgress(guard, runIds.at(-1) ?? runIds[0], progress);
      this.runIsOver ||= await mustStop(guard, runIds);
      if (this.runIsOver) this.aborting.abort();
    });
  }
}
