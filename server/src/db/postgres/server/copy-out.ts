import { Readable } from 'node:stream';
import type { Connection, Submittable } from 'pg';
import { copyOutStatement } from '../common/session';
import { CopyFrames } from './copy-frames';
import { bypassParser } from './pg-internals';
import type { ServerConnection } from './server-connection';

/** A socket gives up to 64 kB at a time. */
const READ_AHEAD_CHUNKS = 4;

/** A COPY cannot be left half-way, so one that does not reach its end takes the connection with it. */
export async function* copyOut(
  connection: ServerConnection,
  statement: string,
  options: string,
): AsyncGenerator<Buffer, number> {
  const stream = new CopyOut(copyOutStatement(statement, options));
  const { client, release } = await connection.takeTurn();
  let complete = false;
  try {
    client.query(stream);
    yield* stream as AsyncIterable<Buffer>;
    complete = true;
  } catch (error) {
    throw connection.explain(error);
  } finally {
    if (!complete) await connection.close();
    release();
  }
  return stream.rowCount;
}

export async function copyOutTo(
  connection: ServerConnection,
  statement: string,
  options: string,
  write: (chunk: Buffer) => Promise<void>,
): Promise<number> {
  let rows = 0;
  async function* chunks(): AsyncGenerator<Buffer> {
    rows = yield* copyOut(connection, statement, options);
  }
  for await (const chunk of chunks()) await write(chunk);
  return rows;
}

/** Stands in for pg's parser while the rows come. It ends only when the server has said that the statement succeeded. */
class CopyOut extends Readable implements Submittable {
  rowCount = 0;
  private socket: Readable | undefined;

  constructor(private readonly sql: string) {
    // As objects, the chunks that wait are not copied into one.
    super({ objectMode: true, highWaterMark: READ_AHEAD_CHUNKS });
  }

  submit(connection: Connection): void {
    const socket = (this.socket = connection.stream);
    const frames = new CopyFrames();
    const handBack = bypassParser(connection, (chunk) => {
      const { data, rest } = frames.unwrap(chunk);
      const wantsMore = data.length === 0 || this.push(data);
      if (rest) handBack(rest);
      else if (!wantsMore) socket.pause();
    });
    connection.query(this.sql);
  }

  override _read(): void {
    this.socket?.resume();
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.rowCount = Number(text.split(' ')[1]);
  }

  handleReadyForQuery(): void {
    this.push(null);
  }

  handleError(error: Error): void {
    this.destroy(error);
  }
}
