import path from 'node:path';
import { embeddedName, schemeOf, writtenPath } from '../catalog/connection-text';
import { checkMysqlKeywords, MYSQL_URL } from '../catalog/mysql-url';
import { checkKeywords, POSTGRES_URL } from '../catalog/postgres-url';
import { HIDDEN, parseServerUrl, type Keywords, type UrlSyntax } from '../catalog/server-url';
import { expandVariables, replaceVariables, variableValue, type Variables } from '../catalog/variables';
import { Failure } from '../protocol/failure';
import type { Endpoint, MysqlEndpoint, PostgresEndpoint } from './endpoint';
import { patienceFrom } from './peer-timeout';
import { withDefaults } from './postgres/keywords';

const FILE_KEYWORDS = [
  'sslrootcert',
  'sslcert',
  'sslkey',
  'sslcrl',
  'sslcrldir',
  'passfile',
  'socket',
  'server_public_key',
];

const STAND_IN = new RegExp(`${HIDDEN}(\\d+)${HIDDEN}`, 'g');

/** Fills in a connection's variables. `folder` is the catalog's. */
export function resolveEndpoint(name: string, text: string, variables: Variables, folder: string): Endpoint {
  const what = `connection "${name}"`;
  const expanded = expandVariables(text, variables, what).trim();
  try {
    if (expanded.includes(HIDDEN)) throw new Failure('It holds a NUL character. Remove it.');
    const { kind } = schemeOf(expanded);
    switch (kind) {
      case 'sqlite':
      case 'csv':
        // A catalog written on Windows is also run elsewhere.
        return { kind, name, path: path.resolve(folder, writtenPath(expanded).replaceAll('\\', '/')) };
      case 'mysql': {
        const keywords = withAbsolutePaths(urlKeywords(text.trim(), MYSQL_URL, variables, what), folder);
        return { ...mysqlEndpoint(name, keywords), ...patienceFrom(variables) };
      }
      case 'embedded':
        return { kind: 'embedded', name, directory: path.resolve(folder, '.tidemark', embeddedName(expanded)) };
      case 'postgres': {
        const keywords = withDefaults(urlKeywords(text.trim(), POSTGRES_URL, variables, what), variables, folder);
        checkKeywords(keywords);
        return { kind: 'postgres', name, keywords: withAbsolutePaths(keywords, folder), ...patienceFrom(variables) };
      }
    }
  } catch (error) {
    throw error instanceof Failure ? new Failure(`Can't use ${what}. ${error.message}`) : error;
  }
}

/** The connection's name and where it points, without a password. */
export function describeEndpoint(endpoint: Endpoint): string {
  return `${endpoint.name} (${addressOf(endpoint)})`;
}

function addressOf(endpoint: Endpoint): string {
  switch (endpoint.kind) {
    case 'embedded':
      return `embedded:${path.basename(endpoint.directory)}`;
    case 'postgres':
      return postgresAddress(endpoint);
    case 'mysql': {
      const { user, socket, host = '', port, database } = endpoint;
      return `mysql://${user ? `${user}@` : ''}${describeAddress(socket ?? host, port?.toString())}/${database}`;
    }
    default:
      return `${endpoint.kind}:${endpoint.path}`;
  }
}

function mysqlEndpoint(name: string, keywords: Keywords): MysqlEndpoint {
  checkMysqlKeywords(keywords);
  const { host, port, socket, user, password, dbname: database = '', ...options } = keywords;
  return {
    kind: 'mysql',
    name,
    host,
    port: port ? Number(port) : undefined,
    socket,
    user,
    password,
    database,
    options,
  };
}

function postgresAddress(endpoint: PostgresEndpoint): string {
  const { user, host = '', port = '', dbname } = endpoint.keywords;
  const ports = port.split(',');
  const addresses = host.split(',').map((each, index) => describeAddress(each, ports[ports.length > 1 ? index : 0]));
  return `postgres://${user ? `${user}@` : ''}${addresses.join(',')}${dbname ? `/${dbname}` : ''}`;
}

function describeAddress(host: string, port: string | undefined): string {
  const shown = /[:/]/.test(host) ? `[${host}]` : host;
  return port ? `${shown}:${port}` : shown;
}

/** A variable that gives the scheme is URL text. Any other is one part's value, and needs no escaping. */
function urlKeywords(text: string, syntax: UrlSyntax, variables: Variables, what: string): Keywords {
  const values: string[] = [];
  const url = replaceVariables(text, (reference) => {
    const value = variableValue(reference, variables, what);
    const schemeIsKnown = expandVariables(text.slice(0, reference.start), variables, what).includes('://');
    return schemeIsKnown ? `${HIDDEN}${values.push(value) - 1}${HIDDEN}` : value.trim();
  });
  return parseServerUrl(url, syntax, (part) =>
    part.replace(STAND_IN, (_, index: string) => values[Number(index)] ?? ''),
  );
}

function withAbsolutePaths(keywords: Keywords, folder: string): Keywords {
  const isFile = (keyword: string, value: string): boolean =>
    FILE_KEYWORDS.includes(keyword) && !(keyword === 'sslrootcert' && value === 'system');
  return Object.fromEntries(
    Object.entries(keywords).map(([keyword, value]) => [
      keyword,
      isFile(keyword, value) ? path.resolve(folder, value) : value,
    ]),
  );
}
