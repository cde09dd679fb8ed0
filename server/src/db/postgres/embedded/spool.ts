import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { open, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { cancelledFailure, statementFailure } from '../../common/connection-failures';
import type { EmbeddedConnection } from './embedded-connection';

const CHUNK_BYTES = 256 * 1024;

/** A file for the rows of a COPY, which the embedded database cannot pause. */
export class Spool {
  private constructor(
    private readonly connection: EmbeddedConnection,
    private readonly file: FileHandle,
  ) {}

  static async use<T>(
    connection: EmbeddedConnection,
    directory: string,
    work: (spool: Spool) => Promise<T>,
  ): Promise<T> {
    const file = await openNameless(connection, directory);
    try {
      return await work(new Spool(connection, file));
    } finally {
      await file.close();
    }
  }

  /** Runs a COPY to stdout, and answers with the number of rows. */
  async fill(sql: string): Promise<number> {
    return (await this.connection.ask({ type: 'copyOut', sql, descriptor: this.file.fd })).count;
  }

  async *contents(signal?: AbortSignal): AsyncGenerator<Buffer> {
    for (let position = 0; ;) {
      if (signal?.aborted) throw cancelledFailure(this.connection.name);
      const { buffer, bytesRead } = await this.file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
}

/** The file loses its name at once, so nothing is left of it however the process ends. */
async function openNameless(connection: EmbeddedConnection, directory: string): Promise<FileHandle> {
  // The database of a dry run may be only in memory.
  const file = join(existsSync(directory) ? directory : tmpdir(), `spool.${randomUUID()}`);
  try {
    return await open(file, 'wx+', 0o600);
  } catch (error) {
    throw statementFailure(connection.name, error);
  } finally {
    await rm(file, { force: true });
  }
}
