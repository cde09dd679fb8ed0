/** A large value stays as bytes, and becomes COPY's text a piece at a time. Whole, that text would take many times its size. */
import { isAscii, isUtf8 } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import { MessageChannel } from 'node:worker_threads';
import type { Database, SQLiteValue } from 'node-sqlite3-wasm';
import { copyValue } from '../common/copy-text';

export const LARGE_BYTES = 128 * 1024;
const PIECE_BYTES = 32 * 1024;

/** An SQL function that takes a blob out of SQLite, and gives a ticket for it. */
export const SET_ASIDE = 'tidemark_set_aside';
const TICKET = '#';

/** What is moved to a closed port is freed at once. Node 20 has no other way to do that. */
const nowhere = new MessageChannel().port1;
nowhere.close();

export class LargeValue {
  readonly bytes: Buffer;

  constructor(
    { buffer, byteOffset, length }: Uint8Array,
    readonly isBlob: boolean,
  ) {
    this.bytes = Buffer.from(buffer, byteOffset, length);
  }

  /** Of its text, at least. */
  get length(): number {
    return this.bytes.length * (this.isBlob ? 2 : 1);
  }

  get isStorable(): boolean {
    return this.isBlob || (!this.bytes.includes(0) && isUtf8(this.bytes));
  }

  /** With `characters`, at least that much of its start. */
  text(characters = Infinity): string {
    const start = this.bytes.subarray(0, characters);
    if (this.isBlob) return `\\x${start.toString('hex')}`;
    return (isAscii(start) ? start : this.bytes.subarray(0, 4 * characters)).toString();
  }

  /** The collector would leave several of them lying. */
  free(): void {
    nowhere.postMessage(null, [this.bytes.buffer as ArrayBuffer]);
  }

  *copyText(): Generator<string> {
    const decoder = new StringDecoder(this.isBlob ? 'hex' : 'utf8');
    if (this.isBlob) yield copyValue('\\x');
    for (let at = 0; at < this.bytes.length; at += PIECE_BYTES) {
      const piece = decoder.write(this.bytes.subarray(at, at + PIECE_BYTES));
      yield this.isBlob ? piece : copyValue(piece);
    }
  }
}

export type StoredValue = SQLiteValue | LargeValue;

/** Takes in what one statement of `exactValues` selects. Only the latest of a database works. */
export class LargeValues {
  private readonly blobs = new Map<string, Uint8Array>();

  constructor(database: Database) {
    let count = 0;
    database.function(SET_ASIDE, (blob) => {
      const ticket = `${TICKET}${count++}`;
      this.blobs.set(ticket, blob as Uint8Array);
      return ticket;
    });
  }

  take(value: SQLiteValue): StoredValue {
    if (value instanceof Uint8Array) return value.length > LARGE_BYTES ? new LargeValue(value, false) : value;
    if (typeof value !== 'string' || !value.startsWith(TICKET)) return value;
    const blob = this.blobs.get(value);
    if (!blob) throw new Error('A large value was asked for twice.');
    this.blobs.delete(value);
    return new LargeValue(blob, true);
  }
}
