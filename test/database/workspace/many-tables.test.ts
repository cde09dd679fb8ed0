import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { startPostgres } from '../../support/postgres';
import { createProject } from '../../support/project';

describe('a schema of more tables than the server can lock', () => {
  it('is refused before a row is read, with the remedy, and left as it was', async () => {
    const small = await startPostgres({ settings: { max_locks_per_transaction: 10, max_connections: 10 } });
    try {
      const columns = Array.from({ length: 20 }, (_, at) => `c${at} integer unique`).join();
      const tables = Array.from({ length: 150 }, (_, at) => `create table t${at} (${columns});`);
      const project = await createProject(`${tables.join('')} insert into t0 (c0) values (1)`);
      project.env.LAKE_URL = small.admin.url;
      const choose = (names: string, more = {}): void =>
        project.catalog({ '*': null }, {}, { workspaces: { qa: { schemas: { qa: { shop: [names] } }, ...more } } });
      choose('t0');
      await project.json('populate', 'qa');

      // A read of the one row would fail in another way.
      choose('*', { globalFilter: '1 / (c0 - 1) > 0' });
      const { objects } = jsonOf<RunReport>(await project.run('populate', 'qa', '--json'));
      assert.equal(objects.length, 150);
      for (const { error } of objects) {
        assert.match(
          error ?? '',
          /^The 150 tables of schema "qa" .* several schemas.*"lake".*max_locks_per_transaction/,
        );
      }
      const left = "select tablename, (select c0 from qa.t0) from pg_tables where schemaname = 'qa'";
      assert.deepEqual(await small.admin.query(left), [['t0', '1']]);
    } finally {
      small.remove();
    }
  });
});
