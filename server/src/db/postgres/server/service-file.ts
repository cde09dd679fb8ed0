/** libpq's `pg_service.conf`. A line may hold a password, so a message gives its number and never its text. */
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Variables } from '../../../common/variables';
import { Failure, messageOf } from '../../../protocol/failure';
import { POSTGRES_URL } from '../../common/libpq-keywords';
import type { Keywords } from '../../common/server-url';
import { userFile } from './addresses';

/** libpq has the folder compiled in. These are Debian's, the project's RPMs', Fedora's and a plain build's. */
const SYSTEM_FOLDERS = ['/etc/postgresql-common', '/etc/sysconfig/pgsql', '/etc', '/usr/local/pgsql/etc'];

/** From the first file that defines the service: the user's, then the system's. */
export function serviceKeywords(service: string, variables: Variables, folder: string): Keywords {
  const named = variables('PGSERVICEFILE');
  const own = named ? path.resolve(folder, named) : userFile('.pg_service.conf', '.pg_service.conf');
  if (named && !existsSync(own)) throw new Failure(`PGSERVICEFILE names ${own}, which does not exist. Correct it.`);
  const system = variables('PGSYSCONFDIR');
  const shared = (system ? [system] : SYSTEM_FOLDERS).map((each) => path.resolve(folder, each, 'pg_service.conf'));
  for (const file of [own, ...shared].filter((each) => existsSync(each))) {
    const keywords = sectionOf(service, file);
    if (keywords) return keywords;
  }
  throw new Failure(
    `No service file defines the service "${service}". Add [${service}] to ${own}, or set PGSERVICEFILE to the file that has it.`,
  );
}

function sectionOf(service: string, file: string): Keywords | undefined {
  const lines = linesOf(file);
  const header = lines.findIndex((line) => line.startsWith(`[${service}]`));
  if (header < 0) return undefined;
  const keywords: Keywords = {};
  for (const [index, line] of lines.entries()) {
    if (index <= header || line === '' || line.startsWith('#')) continue;
    if (line.startsWith('[')) break;
    const [, keyword = '', value = ''] = /^(\w+)=(.*)$/s.exec(line) ?? [];
    const place = `${file}, line ${index + 1}`;
    if (keyword === 'service') throw new Failure(`${place} names another service. Write its settings out instead.`);
    if (!POSTGRES_URL.keywords.has(keyword)) {
      throw new Failure(`${place} is no setting that Tidemark knows. Write keyword=value, with no space at the "=".`);
    }
    keywords[keyword] ??= value;
  }
  return keywords;
}

function linesOf(file: string): string[] {
  try {
    return readFileSync(file, 'utf8')
      .split('\n')
      .map((line) => line.trim());
  } catch (error) {
    throw new Failure(`Can't read the service file ${file} (${messageOf(error)}). Check its path and permissions.`);
  }
}
