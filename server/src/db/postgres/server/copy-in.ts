import { from as copyFrom, type CopyStreamQuery } from 'pg-copy-streams';
import type { CopyDestination } from '../../common/session';
import { copyInStatement } from '../common/session';
import type { ServerConnection } from './server-connection';

/** Smaller chunks are joined, since each write costs two system calls. */
const WRITE_BYTES = 48 * 1024;
/** Larger ones are cut, since the server shows no progress until a whole message has arrived. */
const MESSAGE_BYTES = 256 * 1024;

export async function copyIn(
  connection: ServerConnection,
  destination: CopyDestination,
  data: AsyncIterable<Buffer>,
): Promise<number> {
  const { client, release } = await connection.takeTurn();
  try {
    const copy = new Copy(client.query(copyFrom(copyInStatement(destination, 'stdin'))));
    const sending = copy.send(data);
    // The server's failure counts at once, even while `data` has nothing to give.
    const refusal = await copy.outcome;
    if (copy.dataFailed) await sending;
    if (refusal) throw connection.explain(refusal);
    return copy.stream.rowCount;
  } finally {
    release();
  }
}

/**
 * The stream reports an error without destroying itself, and throws outside any call if it is used after that or
 * still has chunks queued. So it gets one chunk at a time, and is left alone once it has failed.
 */
class Copy {
  /** Settles with the server's last word: its error, or nothing. */
  readonly outcome: Promise<Error | undefined>;
  dataFailed = false;
  private refused = false;
  private stopWaiting: (() => void) | undefined;

  constructor(readonly stream: CopyStreamQuery) {
    this.outcome = new Promise((resolve) => {
      stream.on('finish', () => resolve(undefined));
      stream.on('error', (error) => {
        this.refused = true;
        this.stopWaiting?.();
        resolve(error);
      });
    });
  }

  /** Rejects with an error of `data`, once the server has dropped the rows; never after the server's own failure. */
  async send(data: AsyncIterable<Buffer>): Promise<void> {
    try {
      for await (const chunk of joined(data)) {
        if (!this.refused) await this.write(chunk);
        if (this.refused) return;
      }
      if (!this.refused) this.stream.end();
    } catch (error) {
      if (this.refused) return;
      this.dataFailed = true;
      this.stream.destroy(new Error('its rows could not be read'));
      await this.outcome;
      throw error;
    }
  }

  private write(chunk: Buffer): Promise<void> {
    return new Promise((resolve) => {
      this.stopWaiting = resolve;
      this.stream.write(chunk, () => resolve());
    });
  }
}

async function* joined(data: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of data) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < WRITE_BYTES) continue;
    const whole = chunks.length === 1 ? chunk : Buffer.concat(chunks, size);
    for (let at = 0; at < size; at += MESSAGE_BYTES) yield whole.subarray(at, at + MESSAGE_BYTES);
    [chunks, size] = [[], 0];
  }
  if (size > 0) yield Buffer.concat(chunks, size);
}
