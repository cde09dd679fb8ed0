/** Reading that tells "not there" from "can't be read": only the second is a failure. */
import { readdir, readFile } from 'node:fs/promises';
import { Failure, messageOf } from '../protocol/failure';
import { decodeText } from './decode-text';

/** Undefined when there is no such file. A folder is none: `.env` is often a Python environment. */
export async function readText(file: string): Promise<string | undefined> {
  try {
    return decodeText(await readFile(file), file);
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EISDIR')) return undefined;
    throw unreadable(file, error);
  }
}

/** The names of a folder's files, in an order that no locale changes. */
export async function listFiles(folder: string): Promise<string[]> {
  try {
    const entries = await readdir(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isDirectory() ? [] : entry.name)).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw unreadable(folder, error);
  }
}

function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

function unreadable(file: string, cause: unknown): Failure {
  return new Failure(`Can't read ${file} (${messageOf(cause)}). Check its permissions.`, { cause });
}
