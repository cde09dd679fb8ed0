import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const SQLITE_FILE = 'app.db';

/** Runs `sql` on the folder's database with the program `sqlite3`, and answers with what that prints. */
export function runSqlite(folder: string, sql: string): string {
  const input = `pragma synchronous = off; ${sql}`;
  return execFileSync('sqlite3', ['-bail', join(folder, SQLITE_FILE)], { input, encoding: 'utf8' }).trim();
}
