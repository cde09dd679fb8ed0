import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isCatalogFile } from '../folder/catalog-files';

/** Dependencies and hidden folders are large, and the catalogs in them are not the user's. */
export function isSearched(name: string): boolean {
  return name !== 'node_modules' && !name.startsWith('.');
}

/** The folders at or below a path that hold a catalog. Links are not followed, as they can form a circle. */
export async function findCatalogs(path: string): Promise<string[]> {
  // A file, or a folder that is gone or closed to us, holds none.
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const below = entries.filter((entry) => entry.isDirectory() && isSearched(entry.name));
  const found = (await Promise.all(below.map(({ name }) => findCatalogs(join(path, name))))).flat();
  return entries.some(({ name }) => isCatalogFile(name)) ? [path, ...found] : found;
}
