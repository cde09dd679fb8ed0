import path from 'node:path';
import { embeddedName, schemeOf } from '../catalog/connection-text';
import { checkKeywords, HIDDEN, parsePostgresUrl, type Keywords } from '../catalog/postgres-url';
import { expandVariables, replaceVariables, variableValue, type Variables } from '../catalog/variables';
import { Failure } from '../protocol/failure';
import type { Endpoint } from './endpoint';

const DEFAULTS_FROM: Keywords = {
  host: 'PGHOST',
  port: 'PGPORT',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  dbname: 'PGDATABASE',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  passfile: 'PGPASSFILE',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  application_name: 'PGAPPNAME',
  options: 'PGOPTIONS',
  hostaddr: 'PGHOSTADDR',
  sslcrl: 'PGSSLCRL',
  channel_binding: 'PGCHANNELBINDING',
  gssencmode: 'PGGSSENCMODE',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
};

const FILE_KEYWORDS = ['sslrootcert', 'sslcert', 'sslkey', 'sslcrl', 'passfile'];

const STAND_IN = new RegExp(`${HIDDEN}(\\d+)${HIDDEN}`, 'g');

/** Fills in a connection's variables. `folder` is the catalog's. */
export function resolveEndpoint(name: string, text: string, variables: Variables, folder: string): Endpoint {
  const what = `connection "${name}"`;
  const expanded = expandVariables(text, variables, what).trim();
  try {
    if (expanded.includes(HIDDEN)) throw new Failure('It holds a NUL character. Remove it.');
    switch (schemeOf(expanded).kind) {
      case 'embedded':
        return { kind: 'embedded', name, directory: path.resolve(folder, '.tidemark', embeddedName(expanded)) };
      case 'postgres': {
        const written = urlKeywords(text.trim(), variables, what);
        refuseService(written, variables);
        const keywords = { ...defaultKeywords(variables), ...written };
        checkKeywords(keywords);
        return { kind: 'postgres', name, keywords: withAbsolutePaths(keywords, folder) };
      }
    }
  } catch (error) {
    throw error instanceof Failure ? new Failure(`Can't use ${what}. ${error.message}`) : error;
  }
}

/** The connection's name and where it points, without a password. */
export function describeEndpoint(endpoint: Endpoint): string {
  if (endpoint.kind === 'embedded') return `${endpoint.name} (embedded:${path.basename(endpoint.directory)})`;
  const { user, host = '', port = '', dbname } = endpoint.keywords;
  const ports = port.split(',');
  const addresses = host.split(',').map((each, index) => describeAddress(each, ports[ports.length > 1 ? index : 0]));
  return `${endpoint.name} (postgres://${user ? `${user}@` : ''}${addresses.join(',')}${dbname ? `/${dbname}` : ''})`;
}

function describeAddress(host: string, port: string | undefined): string {
  const shown = /[:/]/.test(host) ? `[${host}]` : host;
  return port ? `${shown}:${port}` : shown;
}

/** A variable that gives the scheme is URL text. Any other is one part's value, and needs no escaping. */
function urlKeywords(text: string, variables: Variables, what: string): Keywords {
  const values: string[] = [];
  const url = replaceVariables(text, (reference) => {
    const value = variableValue(reference, variables, what);
    const schemeIsKnown = expandVariables(text.slice(0, reference.start), variables, what).includes('://');
    return schemeIsKnown ? `${HIDDEN}${values.push(value) - 1}${HIDDEN}` : value.trim();
  });
  return parsePostgresUrl(url, (part) => part.replace(STAND_IN, (_, index: string) => values[Number(index)] ?? ''));
}

/** Where `psql` would take the address from a service file, the defaults would lead to another database. */
function refuseService({ host, hostaddr, dbname }: Keywords, variables: Variables): void {
  if (!variables('PGSERVICE') || ((host ?? hostaddr) && dbname)) return;
  throw new Failure(
    'PGSERVICE is set, and Tidemark reads no service file. Write the host and the database in the URL, or unset it.',
  );
}

function defaultKeywords(variables: Variables): Keywords {
  const keywords: Keywords = {};
  for (const [keyword, variable] of Object.entries(DEFAULTS_FROM)) {
    const value = variables(variable);
    if (value) keywords[keyword] = value;
  }
  return keywords;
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
