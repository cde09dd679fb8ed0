import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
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

/** Where `.ci/run` installs MySQL. Root runs servers as another user, who can't enter root's home. */
export const MYSQL_PREFIX =
  process.env.TIDEMARK_MYSQL ??
  join(process.getuid?.() === 0 ? '/opt/tidemark' : join(homedir(), '.cache', 'tidemark'), 'mysql');

/** The folder of the `mysqld` that the suite `mysql` runs on. */
export function findMysql(): string | undefined {
  const folder = process.env.TIDEMARK_MYSQL_BIN || join(MYSQL_PREFIX, 'bin');
  return existsSync(join(folder, 'mysqld')) ? folder : undefined;
}
