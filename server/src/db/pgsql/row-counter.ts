import type { CopyFormat } from '../session';

export const NEWLINE = 0x0a;

/** Counts the rows of COPY output as it passes, wherever its chunks are cut. */
export interface RowCounter {
  readonly rows: number;
  add(chunk: Buffer): void;
}

export function rowCounter(format: CopyFormat): RowCounter {
  return format === 'binary' ? new BinaryCounter() : new TextCounter();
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

const BINARY_HEADER_BYTES = 19;

/** A binary row is a 16-bit count of fields, then each field as a 32-bit length (-1 for NULL) and its bytes. */
class BinaryCounter implements RowCounter {
  rows = 0;
  private bytesToSkip = BINARY_HEADER_BYTES;
  private fieldsLeft = 0;
  /** The start of a count or length that the last chunk cut. */
  private rest: Buffer | undefined;

  add(chunk: Buffer): void {
    const bytes = this.rest ? Buffer.concat([this.rest, chunk]) : chunk;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = this.bytesToSkip;
    while (at + (this.fieldsLeft > 0 ? 4 : 2) <= bytes.length) {
      if (this.fieldsLeft > 0) {
        at += 4 + Math.max(view.getInt32(at), 0);
        this.fieldsLeft--;
      } else {
        this.fieldsLeft = view.getInt16(at);
        at += 2;
        if (this.fieldsLeft >= 0) this.rows++;
      }
    }
    this.bytesToSkip = Math.max(at - bytes.length, 0);
    this.rest = at < bytes.length ? bytes.subarray(at) : undefined;
  }
}
