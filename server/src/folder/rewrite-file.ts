import { access, constants, readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { Failure, messageOf } from '../protocol/failure';
import { decodeText, encodeLike } from './decode-text';
import { replaceFile } from './replace-file';

/**
 * Makes sure that a user's file still reads `before` and can be replaced, and gives the step that does it. The file
 * keeps its encoding and permissions, and a link stays a link.
 */
export async function prepareRewrite(file: string, before: string, after: string): Promise<() => Promise<void>> {
  const { real, bytes, mode } = await openWritable(file);
  if (decodeText(bytes, file) !== before) {
    throw new Failure(`${file} was changed in the meantime, so it is left as it is. Try again.`);
  }
  return () => replaceFile(real, encodeLike(bytes, after), mode);
}

async function openWritable(file: string): Promise<{ real: string; bytes: Buffer; mode: number }> {
  try {
    const real = await realpath(file);
    await access(real, constants.W_OK);
    await access(path.dirname(real), constants.W_OK);
    return { real, bytes: await readFile(real), mode: (await stat(real)).mode & 0o777 };
  } catch (cause) {
    throw new Failure(`Can't write ${file} (${messageOf(cause)}). Check its permissions and its folder's.`, { cause });
  }
}
