import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Failure, messageOf } from '../../../protocol/failure';
import type { StoredFile } from './storage';

export const CHUNK_BYTES = 64 * 1024;
const GZIP = Buffer.from([0x1f, 0x8b]);
/** Enough for any format's signature. */
const HEAD_BYTES = 8;

/** The file's content, unpacked if it is gzipped. */
export async function* bytesOf(file: StoredFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const stored = withWholeHead(file.read());
  try {
    const { value: head = Buffer.alloc(0) } = await stored.next();
    async function* all(): AsyncGenerator<Buffer> {
      yield head;
      yield* stored;
    }
    if (!GZIP.equals(head.subarray(0, GZIP.length))) return yield* all();
    const packed = Readable.from(all(), { objectMode: false });
    // An error of either stream reaches the reader of the last.
    yield* pipeline(packed, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) as AsyncIterable<Buffer>;
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof Failure ? error : unreadable(file.name, error);
  } finally {
    await stored.return(undefined);
  }
}

async function* withWholeHead(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer, undefined> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes: Buffer = head?.length ? Buffer.concat([head, chunk]) : chunk;
    head = head && bytes.length < HEAD_BYTES ? bytes : undefined;
    if (!head) yield bytes;
  }
  if (head) yield head;
}

export function unreadable(file: string, error: unknown): Failure {
  return new Failure(`${file} cannot be read: ${messageOf(error)}. Check that it is complete and readable.`);
}
