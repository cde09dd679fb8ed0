import { createReadStream } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Failure, messageOf } from '../../../protocol/failure';
import type { FileEndpoint } from '../../common/file-endpoint';

const ENDING = /\.(?:csv|tsv|txt)(?:\.gz)?$/i;
/** Hidden files, and the lock files of office programs. */
const IGNORED = /^(?:\.|~\$)/;
const CHUNK_BYTES = 64 * 1024;

export interface CsvFile {
  name: string;
  path: string;
  /** Differs after any write, also one that puts the modification time back. */
  stamp: string;
}

/** In the order of the names' bytes, which is how the target decides which file is the later. */
export async function listFiles({ name: connection, path: folder }: FileEndpoint): Promise<CsvFile[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new Failure(
      `Connection "${connection}" cannot list ${folder}: ${messageOf(error)}. After "csv:", name the folder that holds the files.`,
    );
  });
  const names = entries
    .filter(
      (entry) => (entry.isFile() || entry.isSymbolicLink()) && ENDING.test(entry.name) && !IGNORED.test(entry.name),
    )
    .map(({ name }) => name)
    .sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return Promise.all(
    names.map(async (name) => ({ name, path: join(folder, name), stamp: await stampOf(join(folder, name)) })),
  );
}

export function objectNameOf({ name }: CsvFile): string {
  return name.replace(ENDING, '');
}

async function stampOf(path: string): Promise<string> {
  const found = await stat(path, { bigint: true }).catch(() => undefined);
  return found ? [found.ino, found.size, found.mtimeNs, found.ctimeNs].join() : 'absent';
}

export async function refuseChanged({ name, path, stamp }: CsvFile): Promise<void> {
  if ((await stampOf(path)) === stamp) return;
  throw new Failure(`${name} changed while it was being read. Try again once it is completely written.`);
}

/** The file's content, unpacked if it is gzipped. */
export async function* bytesOf({ name, path }: CsvFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  try {
    const packed = await isGzipped(path);
    const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES, signal });
    // An error of either stream reaches the reader of the last.
    const content = packed ? pipeline(stream, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) : stream;
    yield* content as AsyncIterable<Buffer>;
  } catch (error) {
    signal?.throwIfAborted();
    throw new Failure(`${name} cannot be read: ${messageOf(error)}. Check that it is complete and readable.`);
  }
}

async function isGzipped(path: string): Promise<boolean> {
  const handle = await open(path);
  try {
    return (await handle.read(Buffer.alloc(2), 0, 2, 0)).buffer.readUInt16BE() === 0x1f8b;
  } finally {
    await handle.close();
  }
}
