import { randomBytes } from 'node:crypto';
import { mkdir, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clearDeadClaims, ownClaim } from '../common/claims';
import type { OpenFile } from './open-copy';
import { copyDatabase } from './private-copy';

const FOLDERS = /^tidemark-sqlite-[0-9a-f]+/;

/** The one copy of a database from which all of a run's threads read. */
export interface SharedCopy extends OpenFile {
  /** The identity of the original. */
  file: string;
  close(): Promise<void>;
}

export async function makeSharedCopy(
  original: string,
  recover: (path: string) => Promise<void>,
  signal: AbortSignal,
): Promise<SharedCopy> {
  const folder = await makeFolder();
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    const { path, file } = await copyDatabase(original, folder, signal);
    await recover(path);
    const handle = await open(path, 'r');
    // Where open files can be deleted, not even a killed process leaves the copy behind.
    if (process.platform !== 'win32') await remove();
    return { path, file, descriptor: handle.fd, close: () => handle.close().finally(remove) };
  } catch (error) {
    // If it is still open, it stays until a later process clears it.
    await remove().catch(() => undefined);
    throw error;
  }
}

/** Also clears the copies that killed processes left. */
async function makeFolder(): Promise<string> {
  const folder = join(tmpdir(), ownClaim(`tidemark-sqlite-${randomBytes(6).toString('hex')}`));
  await mkdir(folder, { mode: 0o700 });
  clearDeadClaims(tmpdir(), FOLDERS);
  return folder;
}
