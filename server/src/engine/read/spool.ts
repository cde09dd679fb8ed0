import { StringDecoder } from 'node:string_decoder';
import { PrivateFile } from '../../db/common/private-file';
import type { Session } from '../../db/common/session';

const HELD_CHARACTERS = 1 << 20;
const READ_BYTES = 1 << 16;

/** Text that is kept for later in bounded memory: past a megabyte, in a private temporary file. */
export class Spool {
  private held = '';
  private readonly file = new PrivateFile('rows');

  write(text: string): void {
    this.held += text;
    if (this.held.length < HELD_CHARACTERS) return;
    this.file.append(Buffer.from(this.held));
    this.held = '';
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
