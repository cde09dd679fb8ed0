import { createReadStream, statSync, type BigIntStats } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure, messageOf } from '../../../protocol/failure';
import type { FileEndpoint } from '../../common/file-endpoint';
import { CHUNK_BYTES, unreadable } from './bytes';
import { folderIdentity } from './identity';
import { isIgnored, type Storage, type StoredFile } from './storage';

/** How long a file system may give further writes the same time: one that counts in seconds, and any other. */
const [COARSE_TICK_MS, FINE_TICK_MS] = [2000, 20];
/** Each read is a trip to another thread, so a large file's chunks are read several at a time. */
const READ_BYTES = 8 * CHUNK_BYTES;

export function folderStorage({ kind, name: connection, path: root }: FileEndpoint, signal?: AbortSignal): Storage {
  /** A link to a folder is not followed, as it could lead in a circle. */
  async function namesIn(prefix: string, enters: (folder: string) => boolean): Promise<string[]> {
    const folder = join(root, prefix);
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      const remedy = prefix ? 'Check that it is readable' : `After "${kind}:", name the folder that holds the files`;
      throw new Failure(`Connection "${connection}" cannot list ${folder}: ${messageOf(error)}. ${remedy}.`);
    });
    const names: string[][] = [];
    for (const entry of entries.filter(({ name }) => !isIgnored(name))) {
      const name = prefix + entry.name;
      if (entry.isFile() || entry.isSymbolicLink()) names.push([name]);
      else if (entry.isDirectory() && enters(name)) names.push(await namesIn(`${name}/`, enters));
    }
    return names.flat();
  }
  return {
    identity: folderIdentity(root),
    async list({ deep, enters = () => true }) {
      const names = await namesIn('', (folder) => deep && enters(folder));
      return names.map((name) => localFile(name, join(root, name), signal));
    },
    close: () => undefined,
  };
}

function localFile(name: string, path: string, signal?: AbortSignal): StoredFile {
  const listed = statOf(path);
  const stamp = stampOf(listed);
  const tick = listed && listed.ctimeNs % 1_000_000_000n === 0n ? COARSE_TICK_MS : FINE_TICK_MS;
  return {
    name,
    size: Number(listed?.size ?? 0),
    stamp,
    isFresh: Math.abs(Date.now() - Number(listed?.ctimeMs ?? 0)) < tick,
    async *read(range) {
      if (range && range.end <= range.start) return;
      try {
        const part = range && { start: range.start, end: range.end - 1 };
        const highWaterMark = Number(listed?.size) > READ_BYTES ? READ_BYTES : CHUNK_BYTES;
        for await (const read of createReadStream(path, { highWaterMark, signal, ...part }) as AsyncIterable<Buffer>) {
          for (let at = 0; at < read.length; at += CHUNK_BYTES) yield read.subarray(at, at + CHUNK_BYTES);
        }
      } catch (error) {
        signal?.throwIfAborted();
        throw unreadable(name, error);
      }
    },
    async refuseChanged() {
      if (stampOf(statOf(path)) === stamp) return;
      throw new Failure(`${name} changed while it was being read. Try again once it is completely written.`);
    },
  };
}

/** Synchronous, which for a thousand files is several times as quick. */
function statOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

function stampOf(found: BigIntStats | undefined): string {
  return found ? [found.ino, found.size, found.mtimeNs, found.ctimeNs].join() : 'absent';
}
