import { Failure } from '../../protocol/failure';
import type { Connector } from '../common/connector';
import { checkKeywords } from '../common/libpq-keywords';
import { peerTimeoutFrom } from '../common/peer-timeout';
import {
  describeAddress,
  parseServerUrl,
  withAbsolutePaths,
  type Keywords,
  type UrlSyntax,
} from '../common/server-url';
import type { MysqlEndpoint } from './endpoint';

const MYSQL_URL: UrlSyntax = {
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

export const mysql: Connector<MysqlEndpoint> = {
  kind: 'mysql',
  prefixes: ['mysql://', 'mariadb://'],
  example: 'mysql://user:${PASSWORD}@host/database',
  url: MYSQL_URL,
  dialect: 'mysql',
  capabilities: {
    writable: false,
    singleSession: false,
    infersTypes: false,
    binaryRows: false,
    tracksWrites: false,
    runsQueries: true,
    hasLog: true,
  },
  check: (text) => checkMysqlKeywords(parseServerUrl(text, MYSQL_URL, (part) => part)),
  resolve({ keywords: written, variables, folder }) {
    const keywords = withAbsolutePaths(written(MYSQL_URL), folder);
    checkMysqlKeywords(keywords);
    const { host, port, socket, user, password, dbname: database = '', ...options } = keywords;
    return {
      host,
      port: port ? Number(port) : undefined,
      socket,
      user,
      password,
      database,
      options,
      ...peerTimeoutFrom(variables),
    };
  },
  address: ({ user, socket, host = '', port, database }) =>
    `mysql://${user ? `${user}@` : ''}${describeAddress(socket ?? host, port?.toString())}/${database}`,
  driver: async () => (await import('./driver.js')).driver,
};

function checkMysqlKeywords(keywords: Keywords): void {
  if (keywords.host?.includes(',')) throw new Failure('A MySQL connection takes one host. Remove the others.');
  checkKeywords(keywords);
  if (!keywords.dbname) throw new Failure('The URL names no database. End it with one, as in mysql://user@host/shop.');
}
