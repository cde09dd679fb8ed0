import { createCipheriv, randomBytes, randomUUID, type Cipher } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure, messageOf } from '../../protocol/failure';
import { TEMPORARY_VARIABLE } from './temporary-variable';

const BLOCK_BYTES = 16;

/** A temporary file, encrypted with a key that only this process has, as it can hold values that are yet to be masked. */
export class PrivateFile {
  /** Counts whole writes only, so that what a full disk cut short is never read back. */
  size = 0;
  private descriptor: number | undefined;
  private key = randomBytes(32);

  /** `content` names what it holds, for a message. */
  constructor(private readonly content: string) {}

  append(plain: Buffer): void {
    const bytes = this.cipherAt(this.size).update(plain);
    try {
      this.descriptor ??= namelessFile();
      for (let done = 0; done < bytes.length;) {
        done += writeSync(this.descriptor, bytes, done, bytes.length - done, this.size + done);
      }
    } catch (cause) {
      const remedy = `Free some space there, or set ${TEMPORARY_VARIABLE} to another folder.`;
      const place = `the temporary folder ${tmpdir()}`;
      throw new Failure(`Can't keep ${this.content} in ${place} (${messageOf(cause)}). ${remedy}`, { cause });
    }
    this.size += bytes.length;
  }

  /** Up to but not including `end`. */
  read(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(end - start);
    for (let done = 0; done < bytes.length;) {
      const length = readSync(this.descriptor ?? -1, bytes, done, bytes.length - done, start + done);
      if (length === 0) throw new Error('A temporary file is shorter than what was written to it.');
      done += length;
    }
    return this.cipherAt(start).update(bytes);
  }

  /** Leaves it empty, with a new key. */
  discard(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    [this.descriptor, this.size, this.key] = [undefined, 0, randomBytes(32)];
  }

  /** In counter mode, the same operation encrypts and decrypts, and it can begin anywhere. */
  private cipherAt(position: number): Cipher {
    const counter = Buffer.alloc(BLOCK_BYTES);
    counter.writeBigUInt64BE(BigInt(Math.floor(position / BLOCK_BYTES)), 8);
    const cipher = createCipheriv('aes-256-ctr', this.key, counter);
    cipher.update(Buffer.alloc(position % BLOCK_BYTES));
    return cipher;
  }
}

/** It lasts only as long as its descriptor, so not even a killed process leaves it behind. */
function namelessFile(): number {
  const path = join(tmpdir(), `tidemark-spool-${randomUUID()}`);
  const descriptor = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return descriptor;
}
