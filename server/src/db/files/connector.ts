import { TARGET_DIALECT } from '../../sql/filter';
import type { Connector } from '../common/connector';
import { BY_PATH, type FileEndpoint } from '../common/file-endpoint';

/** What every connector for files declares, wherever they are kept. */
export const OF_FILES: Pick<Connector, 'dialect' | 'capabilities'> = {
  // The target applies a file's filter.
  dialect: TARGET_DIALECT,
  capabilities: { writable: false, singleSession: false, infersTypes: true, binaryRows: false, tracksWrites: false },
};

export const files: Connector<FileEndpoint> = {
  kind: 'files',
  prefixes: ['files:'],
  example: 'files:FOLDER',
  ...OF_FILES,
  ...BY_PATH,
  driver: async () => (await import('./driver.js')).driver,
};

export const csv: Connector<FileEndpoint> = {
  ...files,
  kind: 'csv',
  prefixes: ['csv:'],
  example: 'csv:FOLDER',
  driver: async () => (await import('./driver.js')).csvDriver,
};
