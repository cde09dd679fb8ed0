import path from 'node:path';
import type { CatalogFile } from '../catalog/yaml/tree';
import { listFiles, readText } from './read-folder';

/** As with the shell's `*`, hidden files don't count: editors and macOS leave such twins beside the real file. */
export function isCatalogFile(name: string): boolean {
  return /^[^.].*\.catalog\.ya?ml$/.test(path.basename(name));
}

/** Sorted by name, which is the order that their globs apply in. */
export async function readCatalogFiles(folder: string): Promise<CatalogFile[]> {
  const files: CatalogFile[] = [];
  for (const name of (await listFiles(folder)).filter(isCatalogFile)) {
    const text = await readText(path.join(folder, name));
    if (text !== undefined) files.push({ name, text });
  }
  return files;
}
