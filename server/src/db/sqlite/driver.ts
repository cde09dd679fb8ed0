import type { Driver } from '../common/connector';
import type { FileEndpoint } from '../common/file-endpoint';
import { Snapshot } from './snapshot';
import { SqliteSource } from './sqlite-source';

export const driver: Driver<FileEndpoint> = {
  async openSource(endpoint, options) {
    return new SqliteSource(endpoint, await Snapshot.open(endpoint, options));
  },

  async runQuery(endpoint, sql, take, { signal }) {
    const snapshot = await Snapshot.open(endpoint, { signal });
    try {
      await snapshot.call('query', sql);
      let count = 0;
      for (let batch; (batch = await snapshot.call('nextSelected')); count += batch.rows.length) await take(batch);
      return count;
    } finally {
      await snapshot.close();
    }
  },
};
