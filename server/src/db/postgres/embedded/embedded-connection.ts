import { basename } from 'node:path';
import { Failure, messageOf } from '../../../protocol/failure';
import type { SessionOptions } from '../../common/connector';
import type { QueryOptions, Value } from '../../common/session';
import type { Answer, Connection } from '../common/connection';
import { cancelledFailure, closedFailure, lostFailure, statementFailure } from '../../common/connection-failures';
import type { EmbeddedEndpoint } from './endpoint';
import { lease, type Lease } from './instances';
import { isCreated, refuseOtherMajor } from './layout';
import { withMemoryLimit } from './memory';
import type { Request } from './messages';

export class EmbeddedConnection implements Connection {
  private closed = false;
  private readonly onAbort = (): void => this.cancel();

  private constructor(
    readonly name: string,
    private readonly held: Lease,
    private readonly signal?: AbortSignal,
  ) {
    signal?.addEventListener('abort', this.onAbort);
    if (signal?.aborted) this.onAbort();
  }

  static async open(endpoint: EmbeddedEndpoint, { signal, create }: SessionOptions): Promise<EmbeddedConnection> {
    const { name, directory } = endpoint;
    const exists = isCreated(directory);
    if (!exists && !create) {
      throw new Failure(
        `Connection "${name}": the embedded database "${basename(directory)}" does not exist yet. Load into it, ` +
          `or create it with: tidemark query --connection ${name} --file YOUR_TABLES.sql`,
      );
    }
    try {
      signal?.throwIfAborted();
      if (exists) refuseOtherMajor(endpoint);
      return new EmbeddedConnection(name, await lease(endpoint, !exists && create === 'in-memory', signal), signal);
    } catch (error) {
      if (signal?.aborted) throw cancelledFailure(name);
      throw error instanceof Failure ? error : cannotOpen(endpoint, error);
    }
  }

  get usable(): boolean {
    return !this.closed && !this.held.thread.ended;
  }

  get inTransaction(): boolean {
    return this.held.thread.inTransaction;
  }

  run(sql: string, parameters: Value[] = [], options?: QueryOptions): Promise<Answer> {
    return this.ask(options?.dropRows ? { type: 'stream', sql } : { type: 'run', sql, parameters });
  }

  runAll(sql: string): Promise<Answer> {
    return this.ask({ type: 'runAll', sql });
  }

  async ask(request: Request): Promise<Answer> {
    if (this.closed) throw closedFailure(this.name);
    try {
      return await this.held.thread.ask(request);
    } catch (error) {
      const crashed = error === this.held.thread.ended && !(error instanceof Failure);
      throw crashed ? lostFailure(this.name, error) : statementFailure(this.name, withMemoryLimit(error));
    }
  }

  /** Ends the database's thread, as nothing else stops a statement. */
  cancel(): void {
    void this.held.thread.stop(cancelledFailure(this.name));
  }

  identity(): Promise<string> {
    return Promise.resolve(this.held.identity);
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    await this.held.release();
    this.signal?.removeEventListener('abort', this.onAbort);
  }
}

function cannotOpen({ name, directory }: EmbeddedEndpoint, error: unknown): Failure {
  return new Failure(
    `Connection "${name}": the embedded database in ${directory} could not be opened: ${messageOf(error)}. Check ` +
      'that the folder is writable and the disk not full. If the database is damaged, move the folder away.',
    { cause: error },
  );
}
