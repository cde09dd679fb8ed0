import assert from 'node:assert/strict';
import { startPostgres, type PostgresServer } from '../../support/postgres';
import { onlyObject, Project } from '../../support/project';
import { replicate, rowsOf, stagingTable, waiting } from '../../support/replication';
import { until } from '../../support/until';

const STAGING = {
  'a plain table': stagingTable('t'),
  'a partitioned table': `${stagingTable('t', 'partition by range (ts)')}
    create table sap.rest partition of sap.t default`,
};

describe('staging that a logical subscription fills', () => {
  let server: PostgresServer;
  let project: Project;

  before(async () => {
    server = await startPostgres({ settings: { wal_level: 'logical', wal_retrieve_retry_interval: '100ms' } });
  });
  after(() => server.remove());
  beforeEach(async () => {
    project = new Project(server, server, await server.createDatabase(), await server.createDatabase());
  });
  afterEach(async () => {
    await project.target.query('drop subscription if exists changes');
    await project.remove();
  });

  async function subscribe(): Promise<void> {
    const { source, target } = project;
    await source.query('create publication changes for table sap.t');
    // Within one server, a subscription that made its own slot would wait for itself.
    await source.query(`select pg_create_logical_replication_slot('changes', 'pgoutput')`);
    await target.query(
      `create subscription changes connection '${source.url}' publication changes with (create_slot = false)`,
    );
  }

  function arrived(rows: number): Promise<unknown> {
    return until(`${rows} rows`, async () => (await project.target.value('select count(*) from sap.t')) === `${rows}`);
  }

  for (const [name, staging] of Object.entries(STAGING)) {
    it(`has each record merged once, from the first copy, the stream and a new column of ${name}`, async () => {
      const { source, target } = project;
      await source.query(`create schema sap; ${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'copied')`);
      await target.query(`create schema sap; ${staging}`);
      replicate(project, { t: {} });
      await project.json('merge');
      await subscribe();
      await arrived(1);
      await source.query(`insert into sap.t values (2, 1, 'I', 'gone'), (2, 2, 'D', null), (3, 1, 'I', 'streamed')`);
      await arrived(4);
      assert.equal(await waiting(project, 't'), 4);
      for (const database of [target, source]) await database.query('alter table sap.t add tier text');
      await source.query(`insert into sap.t values (3, 2, 'U', 'updated', 'gold')`);
      await arrived(5);

      assert.equal(onlyObject(await project.json('merge')).read, 5);
      assert.deepEqual(await rowsOf(project, 't_merge', 'id, v, tier, _deleted'), [
        ['1', 'copied', null, 'f'],
        ['2', 'gone', null, 't'],
        ['3', 'updated', 'gold', 'f'],
      ]);
    });
  }
});
