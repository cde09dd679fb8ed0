import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export interface MariaDbPrograms {
  server: string;
  installer: string;
}

/** MariaDB's programs. `TIDEMARK_MARIADB_BIN`, when set, lists the only folders looked at. */
export function findMariaDb(): MariaDbPrograms | undefined {
  const chosen = process.env.TIDEMARK_MARIADB_BIN;
  const folders = chosen ? chosen.split(delimiter) : [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const find = (name: string) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  const [server, installer] = [find('mariadbd'), find('mariadb-install-db')];
  return server && installer ? { server, installer } : undefined;
}
