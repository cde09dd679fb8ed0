import type { CopyFormat } from '../../common/session';
import { BINARY_HEADER } from './binary-rows';
import type { Greatest } from './binary-values';

export const NEWLINE = 0x0a;

/** Counts the rows of COPY output as it passes, wherever its chunks are cut. */
export interface RowCounter {
  readonly rows: number;
  add(chunk: Buffer): void;
}

/** Binary rows also show one of their fields to `greatest`. */
export function rowCounter(format: CopyFormat, greatest?: Greatest): RowCounter {
  return format === 'binary' ? new BinaryCounter(greatest) : new TextCounter();
}

export async function* counted(data: AsyncIterable<Buffer>, counter: RowCounter): AsyncGenerator<Buffer> {
  for await (const chunk of data) {
    counter.add(chunk);
    yield chunk;
  }
}

class TextCounter implements RowCounter {
  rows = 0;

  add(chunk: Buffer): void {
    for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) this.rows++;
  }
}

class BinaryCounter implements RowCounter {
  rows = 0;
  private bytesToSkip = BINARY_HEADER.length;
  private fieldsLeft = 0;
  /** How many fields are left at the one that `greatest` watches. */
  private watchedAt = 0;
  /** The start of a count, a length or a watched value that the last chunk cut. */
  private rest: Buffer | undefined;

  constructor(private readonly greatest?: Greatest) {}

  add(chunk: Buffer): void {
    const bytes = this.rest ? Buffer.concat([this.rest, chunk]) : chunk;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const size = bytes.length;
    const { greatest } = this;
    // In local variables, as this loop runs for every value of a load.
    let { bytesToSkip: at, fieldsLeft, watchedAt, rows } = this;
    while (at + (fieldsLeft > 0 ? 4 : 2) <= size) {
      if (fieldsLeft <= 0) {
        fieldsLeft = view.getInt16(at);
        at += 2;
        if (fieldsLeft >= 0) rows++;
        if (greatest) watchedAt = fieldsLeft - greatest.field;
        continue;
      }
      const length = view.getInt32(at);
      if (length > 0) {
        if (fieldsLeft === watchedAt) {
          if (at + 4 + length > size) break;
          greatest?.see(view, at + 4);
        }
        at += length;
      }
      at += 4;
      fieldsLeft--;
    }
    this.fieldsLeft = fieldsLeft;
    this.watchedAt = watchedAt;
    this.rows = rows;
    this.bytesToSkip = Math.max(at - bytes.length, 0);
    this.rest = at < bytes.length ? bytes.subarray(at) : undefined;
  }
}
