import type { CopyFormat } from '../session';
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
  private fields = 0;
  /** The start of a count, a length or a watched value that the last chunk cut. */
  private rest: Buffer | undefined;

  constructor(private readonly greatest?: Greatest) {}

  add(chunk: Buffer): void {
    const bytes = this.rest ? Buffer.concat([this.rest, chunk]) : chunk;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const watched = this.greatest?.field ?? -1;
    let at = this.bytesToSkip;
    while (at + (this.fieldsLeft > 0 ? 4 : 2) <= bytes.length) {
      if (this.fieldsLeft > 0) {
        const length = Math.max(view.getInt32(at), 0);
        if (this.fields - this.fieldsLeft === watched && length > 0) {
          if (at + 4 + length > bytes.length) break;
          this.greatest?.see(view, at + 4);
        }
        at += 4 + length;
        this.fieldsLeft--;
      } else {
        this.fieldsLeft = this.fields = view.getInt16(at);
        at += 2;
        if (this.fieldsLeft >= 0) this.rows++;
      }
    }
    this.bytesToSkip = Math.max(at - bytes.length, 0);
    this.rest = at < bytes.length ? bytes.subarray(at) : undefined;
  }
}
