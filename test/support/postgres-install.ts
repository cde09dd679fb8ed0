import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

/** The folder of PostgreSQL's server programs. A chosen one is the only place looked at. */
export function findPostgres(chosen = process.env.TIDEMARK_PG_BIN): string | undefined {
  const folders = chosen
    ? [chosen]
    : [
        ...(process.env.PATH ?? '').split(delimiter),
        ...versionedBins('/usr/lib/postgresql', /^\d/),
        ...versionedBins('/opt/homebrew/opt', /^postgresql/),
        ...versionedBins('/usr/local/opt', /^postgresql/),
      ];
  const initdb = folders.map((folder) => join(folder, 'initdb')).find((path) => existsSync(path));
  // PATH may hold a link to initdb alone; the other programs lie beside the real file.
  return initdb && dirname(realpathSync(initdb));
}

function versionedBins(parent: string, pattern: RegExp): string[] {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));
}

/** Whom to run a database server as: they refuse to run as root. Undefined means the current user. */
export function serverAccount(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export function giveToServerAccount(...paths: string[]): void {
  const account = serverAccount();
  if (account) for (const path of paths) chownSync(path, account.uid, account.gid);
}
