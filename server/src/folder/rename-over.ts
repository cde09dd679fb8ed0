import { rename } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../protocol/failure';

const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];
const PAUSES_MS = [10, 20, 50, 100, 200, 400, 800, 1600];

/**
 * Gives a finished draft its name. Windows refuses that while any program has either file open, which a reader, a virus
 * scanner or the search index does for a moment, and a spreadsheet for as long as it shows the file.
 */
export async function renameOver(
  draft: string,
  file: string,
  system = { platform: process.platform, rename, pauses: PAUSES_MS },
): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await system.rename(draft, file);
    } catch (cause) {
      const { code = '' } = cause as NodeJS.ErrnoException;
      if (system.platform !== 'win32' || !IN_USE.includes(code)) throw cause;
      if (attempt === system.pauses.length) {
        const remedy = 'Close it in any program that has it open, and check that it is not read-only.';
        throw new Failure(`Can't replace ${file} (${code}). ${remedy}`, { cause });
      }
      await sleep(system.pauses[attempt]);
    }
  }
}
