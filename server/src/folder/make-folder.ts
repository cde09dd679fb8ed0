import { mkdir, stat } from 'node:fs/promises';

/** With those above it. Windows refuses `mkdir` for the root of a drive or a share, even though it is there. */
export async function makeFolder(folder: string): Promise<void> {
  const found = await stat(folder).catch(() => undefined);
  if (!found?.isDirectory()) await mkdir(folder, { recursive: true });
}
