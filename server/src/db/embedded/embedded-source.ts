import { randomUUID } from 'node:crypto';
import { open, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { abandon } from '../pgsql/connection';
import { describe } from '../pgsql/describe';
import { cancelledFailure, statementFailure } from '../pgsql/failures';
import { prepareRead, type PreparedRead } from '../pgsql/prepare-read';
import { counted, rowCounter } from '../pgsql/row-counter';
import type { Description, Reading, ReadRequest, Source } from '../source';
import type { EmbeddedConnection } from './embedded-connection';

const CHUNK_BYTES = 256 * 1024;

/** The database has one session, which the target may need too. So a read is finished, into a file, before it is used. */
export class EmbeddedSource implements Source {
  constructor(
    private readonly connection: EmbeddedConnection,
    private readonly directory: string,
    private readonly signal?: AbortSignal,
  ) {}

  identity(): Promise<string> {
    return this.connection.identity();
  }

  describe(): Promise<Description> {
    return this.readOnly(() => describe(this.connection, 'embedded'));
  }

  async read<T>(request: ReadRequest, consume: (reading: Reading) => Promise<T>): Promise<T> {
    const spool = await this.openSpool();
    try {
      const { statement, warnings, now } = await this.readOnly(() => this.fill(spool, request));
      const counter = rowCounter('text');
      const data = counted(this.contents(spool), counter);
      // No other session exists, so no transaction can commit later with an earlier stamp.
      const clock = request.watermark && { oldestOpen: now, now };
      return await consume({ format: 'text', data, rowsSoFar: () => counter.rows, statement, clock, warnings });
    } finally {
      await spool.close();
    }
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** The file loses its name at once, so nothing is left of it however the process ends. */
  private async openSpool(): Promise<FileHandle> {
    const file = join(this.directory, `spool.${randomUUID()}`);
    try {
      return await open(file, 'wx+', 0o600);
    } catch (error) {
      throw statementFailure(this.connection.name, error);
    } finally {
      await rm(file, { force: true });
    }
  }

  private async fill(spool: FileHandle, request: ReadRequest): Promise<PreparedRead> {
    const prepared = await prepareRead(this.connection, request);
    await this.connection.ask({
      type: 'copyOut',
      sql: `copy (${prepared.statement}\n) to stdout`,
      descriptor: spool.fd,
    });
    return prepared;
  }

  private async *contents(spool: FileHandle): AsyncGenerator<Buffer> {
    for (let position = 0; ;) {
      if (this.signal?.aborted) throw cancelledFailure(this.connection.name);
      const { buffer, bytesRead } = await spool.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  /** Rolling back also restores the settings of a target whose transaction this runs in. */
  private async readOnly<T>(work: () => Promise<T>): Promise<T> {
    const nested = this.connection.inTransaction;
    await this.connection.runAll(
      nested ? 'savepoint reading; set local transaction_read_only = on' : 'begin read only',
    );
    try {
      return await work();
    } finally {
      await abandon(this.connection, nested ? 'rollback to reading; release reading' : 'rollback');
    }
  }
}
