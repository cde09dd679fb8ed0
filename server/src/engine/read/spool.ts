import { createCipheriv, createDecipheriv, randomBytes, randomFillSync, randomUUID, type Cipher } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Session } from '../../db/common/session';
import { TEMPORARY_VARIABLE } from '../../db/common/temporary-variable';
import { Failure, messageOf } from '../../protocol/failure';

const HELD_CHARACTERS = 1 << 20;
const READ_BYTES = 1 << 16;
const CIPHER = 'aes-256-ctr';
/** Each key serves one file. */
const COUNTER = Buffer.alloc(16);

/** Text that is kept for later in bounded memory: past a megabyte, in a private temporary file. That is encrypted
 * with a key that only this process has, as it can hold values that are yet to be masked. */
export class Spool {
  private held = '';
  private descriptor: number | undefined;
  /** Counts whole writes only, so that what a full disk cut short is never read back. */
  private size = 0;
  private readonly key = randomBytes(32);
  private cipher: Cipher | undefined;

  write(text: string): void {
    this.held += text;
    if (this.held.length < HELD_CHARACTERS) return;
    const bytes = (this.cipher ??= createCipheriv(CIPHER, this.key, COUNTER)).update(this.held);
    try {
      this.descriptor ??= namelessFile();
      for (let done = 0; done < bytes.length;) {
        done += writeSync(this.descriptor, bytes, done, bytes.length - done, this.size + done);
      }
    } catch (cause) {
      const remedy = `Free some space there, or set ${TEMPORARY_VARIABLE} to another folder.`;
      throw new Failure(`Can't keep rows in the temporary folder ${tmpdir()} (${messageOf(cause)}). ${remedy}`, {
        cause,
      });
    }
    this.size += bytes.length;
    this.held = '';
  }

  async *read(): AsyncGenerator<Buffer> {
    const decipher = createDecipheriv(CIPHER, this.key, COUNTER);
    for (let position = 0; this.descriptor !== undefined && position < this.size;) {
      const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, this.size - position));
      const length = readSync(this.descriptor, chunk, 0, chunk.length, position);
      if (length === 0) throw new Error('A temporary file is shorter than what was written to it.');
      position += length;
      yield await Promise.resolve(decipher.update(chunk.subarray(0, length)));
    }
    yield Buffer.from(this.held);
  }

  discard(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    [this.held, this.descriptor, this.size, this.cipher] = ['', undefined, 0, undefined];
    randomFillSync(this.key);
  }
}

/** It lasts only as long as its descriptor, so not even a killed process leaves it behind. */
function namelessFile(): number {
  const path = join(tmpdir(), `tidemark-spool-${randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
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
