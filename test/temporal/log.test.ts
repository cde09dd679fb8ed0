import assert from 'node:assert/strict';
import { LOG, log, logProjects, table } from '../database/log/fixture';
import { changes } from '../support/project';
import { until } from '../support/until';
import { Cluster } from './cluster';
import { sharedTemporal } from './server';

describe('a load by the log on Temporal', function () {
  this.timeout(600_000);
  const { create } = logProjects();

  it('is shared by workers, who release the log only as far as all have come', async () => {
    const names = ['a', 'b', 'c'];
    const project = await create(names.map((name) => table(name)).join(''));
    const cluster = new Cluster(project, await sharedTemporal());
    cluster.catalog({ '*': LOG }, { batches: { night: { steps: [{ load: 'shop' }] } } });
    await log(project, 'setup', 'shop', '--yes');
    for (const name of ['first', 'second']) await cluster.worker(name, { args: ['--jobs', '1'] });
    await cluster.report('batch', 'run', 'night');
    for (const value of ['b', 'c']) {
      for (const name of names) await project.source.query(`update ${name} set v = '${value}' where id = 1`);
      const end = await project.source.value('select pg_current_wal_insert_lsn()');
      const { objects } = await cluster.run((await cluster.report('batch', 'run', 'night')).objects[0]?.runId);
      assert.deepEqual(
        objects.map((report) => [report.method, changes(report)]),
        names.map(() => ['log', { updated: 1 }]),
      );
      const released = 'select confirmed_flush_lsn >= $1 from pg_replication_slots';
      await until('the release', async () => (await project.source.value(released, [end])) === 't');
    }
  });
});
