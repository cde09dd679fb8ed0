import type { Change, History } from './history';
import type { Source, Transaction } from './places/place';

/** Every so many steps, one is made in a transaction that began that many steps ago, so it commits old stamps. */
const SLOW_EVERY = 3;

/** Makes a history's steps in its source, one after another and one transaction each, and outlives a crash of the server. */
export class Writer {
  private held: Transaction | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly source: Source,
    readonly history: History,
  ) {}

  /** If it fails, so do all later steps. */
  step(): Promise<void> {
    return this.enqueue(() => this.write(this.history.last % SLOW_EVERY === 0));
  }

  /** A step that leaves no transaction open. */
  finish(): Promise<void> {
    return this.enqueue(() => this.write(true));
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(work);
    this.queue.catch(() => undefined);
    return this.queue;
  }

  private async write(slow: boolean): Promise<void> {
    const step = this.history.last + 1;
    let changes: Change[] = [];
    try {
      const held = (this.held ??= await this.source.begin('slow'));
      const transaction = slow ? held : await this.source.begin('quick');
      if (slow) this.held = undefined;
      changes = this.history.propose(transaction.stamp);
      await transaction.commit(changes, step);
    } catch (error) {
      if (!this.source.recover) throw error;
      this.held = undefined;
      if ((await this.source.recover(error)) !== step) return this.write(slow);
    }
    this.history.commit(changes);
  }
}
