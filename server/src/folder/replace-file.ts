import { randomUUID } from 'node:crypto';
import { chmod, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Failure, messageOf } from '../protocol/failure';
import { makeFolder } from './make-folder';
import { renameOver } from './rename-over';

/** Readers see the old file or the new one, never a part. With no text, the file is removed. */
export async function replaceFile(file: string, text: string | Buffer | undefined, mode?: number): Promise<void> {
  try {
    await (text === undefined ? rm(file, { force: true }) : writeWhole(file, text, mode));
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    throw new Failure(`Can't write ${file} (${messageOf(cause)}). Check the folder's permissions and free space.`, {
      cause,
    });
  }
}

async function writeWhole(file: string, text: string | Buffer, mode?: number): Promise<void> {
  await makeFolder(path.dirname(file));
  const draft = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  try {
    await writeFile(draft, text, { flush: true, mode });
    // The umask has had its say in the mode of the new file.
    if (mode !== undefined) await chmod(draft, mode);
    await renameOver(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
