/** The zip that a workbook is, read from any storage. */
import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32, createInflateRaw } from 'node:zlib';
import { fromRandomAccessReaderPromise, RandomAccessReader, type Entry, type ZipFile } from 'yauzl';
import { Failure, messageOf } from '../../../../protocol/failure';
import { CHUNK_BYTES } from '../../storage/bytes';
import type { StoredFile } from '../../storage/storage';
import { textOf, Undecodable } from '../csv/encoding';

export const MB = 1_000_000;
const MAX_ENTRIES = 20_000;
/** Sheets pack about tenfold, and a zip bomb a thousandfold. A small part may pack as well as it likes. */
const [MAX_EXPANSION, SMALL_PART] = [200, 16 * MB];
const [STORED, DEFLATED] = [0, 8];
const COMPOUND_FILE = 'd0cf11e0';
const UTF_16: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

class StoredBytes extends RandomAccessReader {
  private block: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) };

  constructor(private readonly file: StoredFile) {
    super();
  }

  /** The directory is read a few bytes at a time, and each read could be a request to a server. */
  override read(into: Buffer, offset: number, length: number, at: number, done: (error: Error | null) => void): void {
    const copy = async (): Promise<void> => {
      if (at + length > this.file.size) throw new Error('it ends too early');
      let { block } = this;
      if (at < block.start || at + length > block.start + block.bytes.length) {
        const end = Math.min(this.file.size, at + Math.max(length, CHUNK_BYTES));
        this.block = block = { start: at, bytes: await buffer(this.file.read({ start: at, end })) };
      }
      block.bytes.copy(into, offset, at - block.start, at - block.start + length);
    };
    copy().then(() => done(null), done);
  }
}

export class Archive {
  private constructor(
    private readonly stored: StoredFile,
    private readonly zip: ZipFile,
    /** By name in lower case. */
    private readonly entries: Map<string, Entry>,
  ) {}

  get file(): string {
    return this.stored.name;
  }

  static async open(file: StoredFile): Promise<Archive> {
    const head = await buffer(file.read({ start: 0, end: Math.min(file.size, 4) }));
    if (head.toString('hex') === COMPOUND_FILE) {
      throw new Failure(
        `${file.name} is encrypted, or a workbook of the old .xls kind. Replace it with one saved as .xlsx, with no password.`,
      );
    }
    try {
      if (head.toString('latin1', 0, 2) !== 'PK') throw new Error('it is no zip archive');
      const zip = await fromRandomAccessReaderPromise(new StoredBytes(file), file.size, { autoClose: false });
      if (zip.entryCount > MAX_ENTRIES) throw pastLimit(file.name, `has more than ${count(MAX_ENTRIES)} parts`);
      const entries = new Map<string, Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new Archive(file, zip, entries);
    } catch (error) {
      throw damaged(file.name, error);
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  async *text(part: string, maxBytes: number): AsyncGenerator<string> {
    try {
      const entry = this.entries.get(part.toLowerCase());
      if (!entry) throw new Error(`it lacks ${part}`);
      if (entry.isEncrypted()) throw new Failure(`${this.file} is encrypted. Save it with no password.`);
      const size = entry.uncompressedSize;
      if (size > maxBytes) throw pastLimit(this.file, `has a part that expands past ${count(maxBytes / MB)} MB`);
      if (size > SMALL_PART && size > entry.compressedSize * MAX_EXPANSION) {
        throw pastLimit(this.file, `has a part that expands more than ${MAX_EXPANSION} times`);
      }
      const bytes = this.checkedBytes(entry);
      try {
        const { value: head = Buffer.alloc(0) } = await bytes.next();
        async function* all(): AsyncGenerator<Buffer> {
          yield head;
          yield* bytes;
        }
        yield* textOf(all(), UTF_16[head.toString('hex', 0, 2)] ?? 'utf-8');
      } finally {
        await bytes.return(undefined);
      }
    } catch (error) {
      throw damaged(this.file, error instanceof Undecodable ? new Error(`${part} is not text`) : error);
    }
  }

  /**
   * yauzl would inflate in pieces too small to be quick, and leaves the checksum to its caller, though a flipped bit can
   * inflate to another digit. A part that is longer than its entry says must not get round the limits.
   */
  private async *checkedBytes(entry: Entry): AsyncGenerator<Buffer, undefined> {
    if (entry.compressionMethod !== STORED && entry.compressionMethod !== DEFLATED) {
      throw new Error(`${entry.fileName} is packed by an unusual method`);
    }
    const { fileDataStart: start } = await this.zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const packed = Readable.from(this.stored.read({ start, end: start + entry.compressedSize }), { objectMode: false });
    const isPacked = entry.compressionMethod === DEFLATED;
    // An error of either stream reaches the reader of the last.
    const content = isPacked ? pipeline(packed, createInflateRaw({ chunkSize: CHUNK_BYTES }), () => undefined) : packed;
    let [sum, size] = [0, 0];
    for await (const chunk of content as AsyncIterable<Buffer>) {
      sum = crc32(chunk, sum);
      size += chunk.length;
      if (size > entry.uncompressedSize) throw new Error(`${entry.fileName} is longer than it says`);
      yield chunk;
    }
    if (sum !== entry.crc32) throw new Error(`the checksum of ${entry.fileName} is wrong`);
  }
}

export function damaged(file: string, error: unknown): Error {
  if (error instanceof Failure || (error instanceof Error && error.name === 'AbortError')) return error;
  const cause = messageOf(error).replace(/\.$/, '');
  return new Failure(
    `${file} is damaged, or no .xlsx workbook: ${cause}. Check that it is complete, or save it again as .xlsx.`,
  );
}

export function pastLimit(file: string, what: string): Failure {
  return new Failure(`${file} ${what}, which is the limit. Split it, or save it as CSV.`);
}

export function count(number: number): string {
  return number.toLocaleString('en');
}
