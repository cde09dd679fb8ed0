import { buffer } from 'node:stream/consumers';
import { CHUNK_BYTES } from './bytes';
import type { StoredFile } from './storage';

const [SMALL_BYTES, HELD_BYTES] = [2 ** 20, 32 * 2 ** 20];
const FILES_AHEAD = 8;

/** Gives the small files of one listing a `prefetch`. The latest that were fetched stay in memory, and serve every read. */
export function withPrefetch(files: StoredFile[]): StoredFile[] {
  const held = new Map<StoredFile, Promise<Buffer>>();
  let bytes = 0;
  const forget = (file: StoredFile): void => {
    if (held.delete(file)) bytes -= file.size;
  };
  const prefetching = (file: StoredFile): StoredFile => ({
    ...file,
    prefetch() {
      const content = held.get(file) ?? buffer(file.read());
      // The file's reader gets the failure.
      content.catch(() => undefined);
      forget(file);
      held.set(file, content);
      bytes += file.size;
      for (const oldest of held.keys()) {
        if (bytes <= HELD_BYTES) break;
        forget(oldest);
      }
    },
    async *read(range) {
      const whole = await held.get(file)?.catch((error: unknown) => {
        forget(file);
        throw error;
      });
      if (!whole) return yield* file.read(range);
      const part = whole.subarray(range?.start, range?.end);
      // Copies, as a reader may work in place.
      for (let at = 0; at < part.length; at += CHUNK_BYTES) yield Buffer.from(part.subarray(at, at + CHUNK_BYTES));
    },
  });
  return files.map((file) => (file.size <= SMALL_BYTES ? prefetching(file) : file));
}

/** Goes through `items` in order, while the files of the next few are on their way. */
export function* fetchingAhead<T extends { file: StoredFile }>(items: T[]): Generator<T> {
  for (const [index, item] of items.entries()) {
    for (const { file } of items.slice(index, index + FILES_AHEAD)) file.prefetch?.();
    yield item;
  }
}
