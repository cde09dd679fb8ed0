import type { Driver } from '../common/connector';
import type { FileEndpoint } from '../common/file-endpoint';
import { Snapshot } from './snapshot';
import { SqliteSource } from './sqlite-source';

export const driver: Driver<FileEndpoint> = {
  async openSource(endpoint, { signal }) {
    return new SqliteSource(endpoint, await Snapshot.open(endpoint, signal));
  },

  async runQuery(endpoint, sql, { signal }) {
    const snapshot = await Snapshot.open(endpoint, signal);
    try {
      return await snapshot.call('query', sql);
    } finally {
      await snapshot.close();
    }
  },
};
