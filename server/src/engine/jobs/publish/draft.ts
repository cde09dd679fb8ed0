import { randomBytes } from 'node:crypto';
import { open, realpath, rm, stat, type FileHandle } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { clearDeadClaims, ownClaim } from '../../../db/common/claims';
import type { Endpoint } from '../../../db/common/connector';
import type { Upload } from '../../../db/common/upload';
import { beginUpload } from '../../../db/connect';
import { makeFolder } from '../../../folder/make-folder';
import { renameOver } from '../../../folder/rename-over';
import { Failure, messageOf } from '../../../protocol/failure';

const DRAFTS = /^\.tidemark-draft-[0-9a-f]+/;

export type Draft = Upload;

/** `to` is a path, or a file in a store. */
export function beginDraft(to: string | Endpoint, signal: AbortSignal): Promise<Draft> {
  return typeof to === 'string' ? LocalDraft.begin(to) : beginUpload(to, { signal });
}

/** A hidden file beside the one to be written, which takes that one's name only when it is whole. */
class LocalDraft implements Draft {
  private constructor(
    private readonly file: string,
    private readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  /** Also clears the drafts that killed runs left in the folder. */
  static begin(named: string): Promise<Draft> {
    return writing(named, async () => {
      // A link stays a link, and the file behind it is replaced.
      const file = await realpath(named).catch(() => named);
      const old = await stat(file).catch(() => undefined);
      if (old && !old.isFile()) throw new Failure(`${named} exists and is not a file. Choose another name.`);
      const folder = dirname(file);
      await makeFolder(folder);
      clearDeadClaims(folder, DRAFTS);
      const path = join(folder, ownClaim(`.tidemark-draft-${randomBytes(4).toString('hex')}`));
      // A file that was kept private stays so.
      return new LocalDraft(file, path, await open(path, 'wx', old?.mode));
    });
  }

  write(chunk: Buffer): Promise<void> {
    return writing(this.file, () => this.handle.writeFile(chunk));
  }

  finish(): Promise<void> {
    return writing(this.file, async () => {
      await this.handle.sync();
      await this.handle.close();
      await renameOver(this.path, this.file);
    });
  }

  async discard(): Promise<void> {
    await this.handle.close();
    await rm(this.path, { force: true });
  }
}

async function writing<T>(file: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    throw new Failure(`Can't write ${file} (${messageOf(cause)}). Check the folder's permissions and free space.`, {
      cause,
    });
  }
}
