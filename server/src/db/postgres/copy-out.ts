import { to as copyTo } from 'pg-copy-streams';
import type { CopyFormat } from '../session';
import type { ServerConnection } from './server-connection';

const READ_AHEAD_BYTES = 256 * 1024;

/** A COPY cannot be left half-way, so one that does not reach its end takes the connection with it. */
export async function* copyOut(
  connection: ServerConnection,
  statement: string,
  format: CopyFormat,
): AsyncGenerator<Buffer> {
  const { client, release } = await connection.takeTurn();
  let complete = false;
  try {
    const sql = `copy (${statement}\n) to stdout (format ${format})`;
    const stream = client.query(copyTo(sql, { highWaterMark: READ_AHEAD_BYTES }));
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
}
