import type { Connector } from '../common/connector';
import { BY_PATH, type FileEndpoint } from '../common/file-endpoint';

export const sqlite: Connector<FileEndpoint> = {
  kind: 'sqlite',
  prefixes: ['sqlite:'],
  example: 'sqlite:FILE',
  dialect: 'sqlite',
  capabilities: {
    writable: false,
    singleSession: false,
    infersTypes: true,
    binaryRows: false,
    tracksWrites: false,
    runsQueries: true,
  },
  ...BY_PATH,
  driver: async () => (await import('./driver.js')).driver,
};
