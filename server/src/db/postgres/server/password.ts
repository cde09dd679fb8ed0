import { readFileSync, statSync } from 'node:fs';
import { DatabaseFailure } from '../../common/database-failure';
import { SOCKET_FOLDERS, userFile, type Address, type Keywords } from './addresses';

const FIELD = '((?:[^:\\\\]|\\\\.)*)';
const ENTRY = new RegExp(`^${Array(5).fill(FIELD).join(':')}`);

/** Called only once a server asks. pg's own look-up is deprecated, and cannot be pointed at a `passfile`. */
export function passwordFor(keywords: Keywords, address: Address): string {
  if (keywords.password) return keywords.password;
  const file = keywords.passfile || userFile('.pgpass', 'pgpass.conf');
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats?.isFile() && process.platform !== 'win32' && (stats.mode & 0o077) !== 0) {
    throw missing(`${file} was ignored, because others can read it: run chmod 600 on it.`);
  }
  const password = stats?.isFile() ? lookUp(readFileSync(file, 'utf8'), address) : undefined;
  if (password) return password;
  throw missing(`Put it in the connection as \${NAME}, in PGPASSWORD, or in ${file}.`);
}

function missing(remedy: string): DatabaseFailure {
  return new DatabaseFailure(`the server asks for a password, and none is set. ${remedy}`, '28P01');
}

function lookUp(text: string, { host, port, database, user }: Address): string | undefined {
  const wanted = [SOCKET_FOLDERS.includes(host) ? [host, 'localhost'] : [host], [String(port)], [database], [user]];
  const unescape = (field = ''): string => field.replace(/\\(.)/g, '$1');
  for (const line of text.split(/\r?\n/)) {
    const fields = line.startsWith('#') ? undefined : ENTRY.exec(line)?.slice(1);
    if (fields && wanted.every((values, index) => fields[index] === '*' || values.includes(unescape(fields[index])))) {
      return unescape(fields[4]);
    }
  }
  return undefined;
}
