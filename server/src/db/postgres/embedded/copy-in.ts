import type { CopyDestination } from '../../common/session';
import { NEWLINE } from '../common/row-counter';
import { copyInStatement, transaction } from '../common/session';
import type { EmbeddedConnection } from './embedded-connection';
import { MAX_ROW_BYTES, rowTooLarge } from './memory';

/** PGlite takes a COPY's input as one block of memory, which it offers to PostgreSQL as this file. */
export const BLOB_FILE = "'/dev/blob'";

const PIECE_BYTES = 4 * 1024 * 1024;
/** How much of a row is kept, to name it by. */
const START_BYTES = 60;

export async function copyIn(
  connection: EmbeddedConnection,
  destination: CopyDestination,
  data: AsyncIterable<Buffer>,
): Promise<number> {
  if (destination.format !== 'text') throw new Error('The embedded database takes COPY data only as text.');
  const sql = copyInStatement(destination, BLOB_FILE);
  const copyPieces = async (): Promise<number> => {
    let count = 0;
    const checked = refusingLargeRows(data, (start) => rowTooLarge(connection.name, destination, start));
    for await (const rows of pieces(checked)) count += (await connection.ask({ type: 'copyIn', sql, rows })).count;
    return count;
  };
  return connection.inTransaction ? copyPieces() : transaction(connection, copyPieces);
}

/** Stops before a row is gathered that the database could not take. */
async function* refusingLargeRows(
  data: AsyncIterable<Buffer>,
  refusal: (start: Buffer) => Error,
): AsyncGenerator<Buffer> {
  let start: Buffer = Buffer.alloc(0);
  let size = 0;
  for await (const chunk of data) {
    // Only a large chunk can hold a large row whole.
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const part = chunk.subarray(at, at + PIECE_BYTES);
      const firstEnd = part.indexOf(NEWLINE);
      if (size + (firstEnd < 0 ? part.length : firstEnd) > MAX_ROW_BYTES) throw refusal(start);
      if (firstEnd >= 0) [start, size] = [start.subarray(0, 0), 0];
      const open = part.subarray(part.lastIndexOf(NEWLINE) + 1);
      if (size < START_BYTES) start = Buffer.concat([start, open.subarray(0, START_BYTES - size)]);
      size += open.length;
    }
    yield chunk;
  }
}

/** Cuts at row ends: in COPY's text format a line break inside a value is escaped. */
async function* pieces(data: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let chunks: Buffer[] = [];
  let size = 0;
  for await (let chunk of data) {
    for (let end = endOfPiece(chunk, size); end > 0; end = endOfPiece(chunk, size)) {
      yield Buffer.concat([...chunks, chunk.subarray(0, end)]);
      [chunks, size, chunk] = [[], 0, chunk.subarray(end)];
    }
    chunks.push(chunk);
    size += chunk.length;
  }
  yield Buffer.concat(chunks);
}

/** Zero where the piece, which has `size` bytes so far, goes on past this chunk. */
function endOfPiece(chunk: Buffer, size: number): number {
  return chunk.indexOf(NEWLINE, Math.max(PIECE_BYTES - size, 0)) + 1;
}
