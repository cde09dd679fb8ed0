import path from 'node:path';
import type { Catalog, SqlFile } from '../catalog/model/model';
import { sqlFilePaths } from '../catalog/sources/queries';
import { Failure } from '../protocol/failure';
import { readText } from './read-folder';

/** The catalog with the texts of its queries' files. One that can't be read stops only its own object. */
export async function withSqlFiles(folder: string, catalog: Catalog): Promise<Catalog> {
  const sqlFiles = new Map<string, SqlFile>();
  for (const file of sqlFilePaths(catalog)) sqlFiles.set(file, await readSqlFile(folder, file));
  return { ...catalog, sqlFiles };
}

async function readSqlFile(folder: string, file: string): Promise<SqlFile> {
  try {
    const text = await readText(path.resolve(folder, file));
    // Checkouts differ in their line ends.
    if (text !== undefined) return { text: text.replaceAll('\r\n', '\n') };
    return { problem: `There is no file "${file}". Give \`sqlFile\` a path from the catalog's folder.` };
  } catch (error) {
    if (error instanceof Failure) return { problem: error.message };
    throw error;
  }
}
