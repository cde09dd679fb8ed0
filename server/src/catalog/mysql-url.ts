/** The settings of a MySQL or MariaDB URL. */
import { Failure } from '../protocol/failure';
import { checkKeywords } from './postgres-url';
import type { Keywords, UrlSyntax } from './server-url';

export const MYSQL_URL: UrlSyntax = {
  keywords: new Set([
    'socket',
    'user',
    'password',
    'connect_timeout',
    'sslmode',
    'sslrootcert',
    'sslcert',
    'sslkey',
    'server_public_key',
  ]),
  examples: 'sslmode, socket or connect_timeout',
  shorthands: new Map([['ssl=true', { sslmode: 'require' }]]),
};

export function checkMysqlKeywords(keywords: Keywords): void {
  if (keywords.host?.includes(',')) throw new Failure('A MySQL connection takes one host. Remove the others.');
  checkKeywords(keywords);
  if (!keywords.dbname) throw new Failure('The URL names no database. End it with one, as in mysql://user@host/shop.');
}
