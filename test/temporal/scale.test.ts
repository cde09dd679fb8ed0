import assert from 'node:assert/strict';
import type { RunReport } from '../../server/src/protocol/runs';
import { statuses } from '../database/batch/fixture';
import { jsonOf } from '../support/cli';
import { Gate } from '../support/gate';
import { createCluster, gatedView } from './cluster';
import { EVENTS_PER_HISTORY } from './server';

describe('three workers', function () {
  this.timeout(600_000);

  it('load 90 tables though one is killed in mid-load, and verify agrees', async () => {
    const tables = Array.from(
      { length: 90 },
      (_, n) => `create table t${n} (id int primary key, v text);
        insert into t${n} select i, md5(i || '/${n}') from generate_series(1, ${100 + n}) i;`,
    );
    // Each worker has one slot, so each stands in one of these when the gate has three.
    const views = ['t60a', 't60b', 't60c'].map(gatedView);
    const cluster = await createCluster([...tables, ...views].join(''));
    const { project } = cluster;
    cluster.catalog({ '*': {} }, { batches: { all: { steps: [{ load: 'shop' }] } } });
    const gate = await Gate.close(project.source);
    const start = (name: string) => cluster.worker(name, { args: ['--jobs', '1'] });
    const workers = [await start('a'), await start('b'), await start('c')];

    const caller = cluster.impatient('batch', 'run', 'all');
    while (!(await gate.reached(3).catch(() => undefined)))
      assert.equal((await cluster.latest('batch')).status, 'running');
    workers[0]?.kill('SIGKILL');
    await workers[0]?.done;
    await gate.open();

    const run = jsonOf<RunReport>(await caller.done);
    assert.deepEqual(statuses(run), ['succeeded', 'succeeded'], JSON.stringify(run));
    const rows = 90 * 100 + (89 * 90) / 2 + 3 * 20_000;
    assert.deepEqual([run.objects[0]?.read, run.objects[0]?.inserted], [rows, rows]);
    const verified = await project.json('verify');
    assert.equal(verified.objects.filter(({ status }) => status === 'succeeded').length, 93);

    const histories = await cluster.histories(run);
    assert.ok(histories.length > 1 && histories.every(({ events }) => events < EVENTS_PER_HISTORY + 100));
    assert.equal(await project.target.value('select count(*) from _tidemark.run_parts'), '0');
  });
});
