import { StringDecoder } from 'node:string_decoder';
import { copyValue } from '../../db/common/copy-text';
import { PrivateFile } from '../../db/common/private-file';
import type { Session, Value } from '../../db/common/session';

const HELD_CHARACTERS = 1 << 20;
/** V8 frees strings of this size soon, and much larger ones late. */
const PIECE_CHARACTERS = 1 << 15;
const READ_BYTES = 1 << 16;

/** Text that is kept for later in bounded memory: past a megabyte, in a private temporary file. */
export class Spool {
  private held = '';
  private readonly file = new PrivateFile('rows');

  write(text: string): void {
    this.held += text;
    if (this.held.length < (this.file.size === 0 ? HELD_CHARACTERS : PIECE_CHARACTERS)) return;
    this.file.append(Buffer.from(this.held));
    this.held = '';
  }

  /** As a line of COPY text. A long value goes in pieces, each through `change`, so that it is never copied whole. */
  writeRow(values: Value[], change = (piece: string): string => piece): void {
    for (const [at, value] of values.entries()) {
      if (value === null) this.write(copyValue(null));
      else for (const piece of piecesOf(value)) this.write(copyValue(change(piece)));
      this.write(at < values.length - 1 ? '\t' : '\n');
    }
  }

  async *read(): AsyncGenerator<Buffer> {
    for (let position = 0; position < this.file.size;) {
      const chunk = this.file.read(position, Math.min(position + READ_BYTES, this.file.size));
      position += chunk.length;
      yield await Promise.resolve(chunk);
    }
    yield Buffer.from(this.held);
  }

  discard(): void {
    this.file.discard();
    this.held = '';
  }
}

function* piecesOf(text: string): Generator<string> {
  for (let start = 0, end; start < text.length; start = end) {
    end = start + PIECE_CHARACTERS;
    // The halves of a surrogate pair stay together.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield text.slice(start, end);
  }
}

/** Reads a query to its end before `consume` gets its rows as COPY text, so that the same session can write them. */
export async function withSpooledRows<T>(
  read: (write: Parameters<Session['copyOut']>[2]) => Promise<number>,
  consume: (data: AsyncIterable<Buffer>, rows: number) => Promise<T>,
): Promise<T> {
  const spool = new Spool();
  const decoder = new StringDecoder();
  try {
    const rows = await read((chunk) => Promise.resolve(spool.write(decoder.write(chunk))));
    return await consume(spool.read(), rows);
  } finally {
    spool.discard();
  }
}
