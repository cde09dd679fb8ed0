import { Readable } from 'node:stream';

/** Starts on `data` now, for a reader that is still busy. A failure waits for that reader. */
export function readAhead(data: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const stream = Readable.from(data).on('error', () => undefined);
  stream.read(0);
  return stream;
}
