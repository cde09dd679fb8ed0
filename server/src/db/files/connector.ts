import { TARGET_DIALECT } from '../../sql/filter';
import type { Connector } from '../common/connector';
import { BY_PATH, type FileEndpoint } from '../common/file-endpoint';

export const csv: Connector<FileEndpoint> = {
  kind: 'csv',
  prefixes: ['csv:'],
  example: 'csv:FOLDER',
  // The target applies a file's filter.
  dialect: TARGET_DIALECT,
  capabilities: { writable: false, singleSession: false, infersTypes: true, binaryRows: false, tracksWrites: false },
  ...BY_PATH,
  driver: async () => (await import('./driver.js')).driver,
};
