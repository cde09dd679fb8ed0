import { to as copyTo } from 'pg-copy-streams';
import { copyOutStatement } from '../pgsql/session';
import type { ServerConnection } from './server-connection';

const READ_AHEAD_BYTES = 256 * 1024;

/** A COPY cannot be left half-way, so one that does not reach its end takes the connection with it. */
export async function* copyOut(
  connection: ServerConnection,
  statement: string,
  options: string,
): AsyncGenerator<Buffer, number> {
  const stream = copyTo(copyOutStatement(statement, options), { highWaterMark: READ_AHEAD_BYTES });
  const { client, release } = await connection.takeTurn();
  let complete = false;
  try {
    client.query(stream);
    // The stream reports an error without destroying itself, and would go on reading from the socket.
    stream.on('error', (error) => stream.destroy(error));
    yield* stream as AsyncIterable<Buffer>;
    complete = true;
  } catch (error) {
    throw connection.explain(error);
  } finally {
    if (!complete) await connection.close();
    release();
  }
  // The stream ends with the last row, before the server has said that the statement succeeded.
  await connection.runAll('select');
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
