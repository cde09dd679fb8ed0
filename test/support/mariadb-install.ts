import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export interface MariaDbPrograms {
  server: string;
  installer: string;
}

/** `TIDEMARK_MYSQL_BIN`, the folder of `mysqld`, puts MySQL itself in MariaDB's place. */
export const ON_MYSQL = Boolean(process.env.TIDEMARK_MYSQL_BIN);

/** MariaDB's programs. `TIDEMARK_MARIADB_BIN`, when set, lists the only folders looked at. */
export function findMariaDb(): MariaDbPrograms | undefined {
  const chosen = ON_MYSQL ? process.env.TIDEMARK_MYSQL_BIN : process.env.TIDEMARK_MARIADB_BIN;
  const folders = chosen ? chosen.split(delimiter) : [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const find = (name: string) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  const [server, installer] = (ON_MYSQL ? ['mysqld', 'mysqld'] : ['mariadbd', 'mariadb-install-db']).map(find);
  return server && installer ? { server, installer } : undefined;
}
