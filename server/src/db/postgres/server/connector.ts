import type { Connector } from '../../common/connector';
import { checkKeywords, POSTGRES_URL } from '../../common/libpq-keywords';
import { peerTimeoutFrom } from '../../common/peer-timeout';
import { describeAddress, parseServerUrl, withAbsolutePaths, type Keywords } from '../../common/server-url';
import type { PostgresEndpoint } from './endpoint';
import { withDefaults } from './keywords';

export const postgres: Connector<PostgresEndpoint> = {
  kind: 'postgres',
  prefixes: ['postgres://', 'postgresql://'],
  example: 'postgres://user:${PASSWORD}@host/database',
  url: POSTGRES_URL,
  dialect: 'postgres',
  capabilities: {
    writable: true,
    singleSession: false,
    infersTypes: false,
    binaryRows: true,
    tracksWrites: true,
    runsQueries: true,
    hasLog: true,
  },
  check: (text) => checkKeywords(parseServerUrl(text, POSTGRES_URL, (part) => part)),
  resolve({ keywords: written, variables, folder }) {
    const keywords = withDefaults(written(POSTGRES_URL), variables, folder);
    checkKeywords(keywords);
    return { keywords: withAbsolutePaths(keywords, folder), ...peerTimeoutFrom(variables) };
  },
  address: ({ keywords }) => addressOf(keywords),
  place: ({ keywords }) => addressOf({ ...keywords, user: '' }),
  driver: async () => (await import('./driver.js')).driver,
};

function addressOf({ user, host = '', port = '', dbname }: Keywords): string {
  const ports = port.split(',');
  const addresses = host.split(',').map((each, index) => describeAddress(each, ports[ports.length > 1 ? index : 0]));
  return `postgres://${user ? `${user}@` : ''}${addresses.join(',')}${dbname ? `/${dbname}` : ''}`;
}
