import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../server/src/protocol/runs';
import { runsOf, statuses, underWay } from '../database/batch/fixture';
import { jsonOf } from '../support/cli';
import { disconnected, Gate } from '../support/gate';
import { stagingTable } from '../support/replication';
import { until } from '../support/until';
import { createCluster, gatedView } from './cluster';

const SOURCE = `${gatedView('slow')}
  create table a (id int primary key, v text); insert into a values (1, 'row-one'), (2, 'row-two');`;

async function withSlowBatch() {
  const cluster = await createCluster(SOURCE);
  const steps = [{ load: 'shop.a' }, { load: 'shop.slow' }, { verify: 'shop' }];
  cluster.catalog({ '*': {} }, { batches: { night: { steps } } });
  return { cluster, project: cluster.project, gate: await Gate.close(cluster.project.source) };
}

describe('a batch on Temporal', function () {
  this.timeout(600_000);

  it('runs every kind of step, in the environment of its caller', async () => {
    const cluster = await createCluster(
      `${SOURCE} create table days as select current_date + n as day from generate_series(-3, 3) n;`,
    );
    const { project } = cluster;
    await project.target.query(`create schema sap; ${stagingTable('s')} insert into sap.s values (1, 1, 'I', 'x')`);
    project.write('.env.prod', 'WHO=row-two');
    const steps = [
      { extract: 'shop' },
      { load: 'shop' },
      { verify: 'shop' },
      { merge: 'sap' },
      { populate: 'qa' },
      { publish: 'shop.a', to: 'a.csv' },
    ];
    cluster.catalog(
      { a: { where: 'v = $who' }, days: { where: 'day = $run_date' } },
      {
        parameters: { who: '${WHO}' },
        replications: { sap: { timestampField: 'ts', changeField: 'op', tables: { s: { candidateKey: ['id'] } } } },
        workspaces: { qa: { schemas: { one: { shop: ['a'] }, two: { shop: ['a', 'days'] } } } },
        batches: { night: { timezone: 'Pacific/Kiritimati', steps } },
      },
    );
    const worker = await cluster.worker('w', {
      args: ['--env', 'prod'],
      edit: (text) => text.replaceAll('\n', '\r\n'),
    });
    const run = await cluster.report('batch', 'run', 'night', '--env', 'prod');

    assert.deepEqual(statuses(run), Array(7).fill('succeeded'), JSON.stringify(run));
    assert.deepEqual(
      run.objects.map(({ inserted }) => inserted),
      [0, 2, 0, 1, 3, 0],
    );
    const day = new Date(Date.parse(run.startedAt) + 14 * 3_600_000).toISOString().slice(0, 10);
    assert.deepEqual(await project.target.query('select day::text from shop.days'), [[day]]);
    assert.match(readFileSync(join(project.folder, 'w', 'a.csv'), 'utf8'), /2,row-two/);
    for (const line of run.objects) {
      const { status, parentRunId, environment } = await cluster.run(line.runId);
      assert.deepEqual([status, parentRunId, environment], ['succeeded', run.runId, 'prod']);
    }
    assert.equal(await project.target.value('select count(*) from pg_largeobject_metadata'), '0');
    worker.kill('SIGTERM');
    assert.equal((await worker.done).code, 0);
  });

  it('keeps secrets and rows out of the history, and restarts only what failed', async () => {
    const cluster = await createCluster(`${SOURCE}
      create table texts as select 'row-bad'::text as v; create view broken as select v::int as id from texts;`);
    const { project } = cluster;
    project.env.WHO = 'hush-variable';
    const steps = [{ load: 'shop.a' }, { load: 'shop', parameters: { other: 'hush-literal' } }, { verify: 'shop.a' }];
    const objects = { a: { where: 'v not in ($who, $other)' }, broken: {} };
    cluster.catalog(objects, { parameters: { who: '${WHO}', other: 'x' }, batches: { night: { steps } } });
    await cluster.worker('w');

    const failed = await cluster.report('batch', 'run', 'night');
    assert.deepEqual(statuses(failed), ['failed', 'succeeded', 'failed', 'skipped']);
    assert.match(failed.objects[1]?.error ?? '', /shop\.public\.broken: .*row-bad/);
    const history = (await cluster.histories(failed)).map(({ text }) => text).join();
    assert.match(history, /"stepRunId"/);
    assert.doesNotMatch(history, /row-|hush-|postgres(ql)?:/);

    await project.source.query(`update texts set v = '7'`);
    const restarted = await cluster.report('batch', 'restart', failed.runId);
    assert.deepEqual(statuses(restarted), ['succeeded', 'skipped', 'succeeded', 'succeeded']);
    assert.deepEqual([restarted.runTime, restarted.objects[0]?.runId], [failed.runTime, failed.objects[0]?.runId]);
    const { objects: loaded } = await cluster.run(restarted.objects[1]?.runId);
    assert.deepEqual(
      loaded.map(({ name }) => name),
      ['shop.public.broken'],
    );
    assert.match((await project.run('batch', 'restart', failed.runId)).stderr, /already restarted/);
  });

  it('shows live counts, never overlaps, is rolled back by abort and by Ctrl-C, and is not restarted after a later run', async () => {
    const { cluster, project, gate } = await withSlowBatch();
    await cluster.worker('w');
    const first = project.start('batch', 'run', 'night', '--json');
    await gate.reached();
    assert.equal((await underWay(project, 'batch')).progress?.[0]?.name, '2. load shop.slow');
    const step = await underWay(project, 'load');
    assert.match((await project.run('batch', 'run', 'night')).stderr, /already running/);
    const address = project.env.TEMPORAL_ADDRESS ?? '';
    project.env.TEMPORAL_ADDRESS = '';
    assert.match((await project.run('batch', 'run', 'night')).stderr, /already running/);
    project.env.TEMPORAL_ADDRESS = address;

    assert.equal((await project.json('abort', step.runId)).status, 'aborted');
    const aborted = jsonOf<RunReport>(await first.done);
    assert.deepEqual(statuses(aborted), ['aborted', 'succeeded', 'aborted', 'skipped']);
    await disconnected(project.source);

    const second = project.start('batch', 'restart', aborted.runId, '--json');
    await gate.reached();
    second.kill('SIGINT');
    const stopped = jsonOf<RunReport>(await second.done);
    assert.deepEqual(statuses(stopped), ['aborted', 'skipped', 'aborted', 'skipped']);
    assert.equal(await project.target.value(`select to_regclass('shop.slow')`), null);

    await gate.open();
    assert.equal((await cluster.report('batch', 'run', 'night')).status, 'succeeded');
    const { code, stderr } = await project.run('batch', 'restart', stopped.runId);
    assert.equal(code, 1);
    assert.match(stderr, /a later run, .*, which has done the work/);
  });

  it('outlives its caller and a worker that is stopped', async () => {
    const { cluster, project, gate } = await withSlowBatch();
    const worker = await cluster.worker('w');
    const caller = project.start('batch', 'run', 'night');
    await gate.reached();
    caller.kill('SIGKILL');
    worker.kill('SIGTERM');
    assert.equal((await worker.done).code, 0);
    await disconnected(project.target);
    const { runId, status } = await cluster.latest('batch');
    assert.equal(status, 'running');

    await gate.open();
    await cluster.worker('next');
    assert.deepEqual(statuses(await cluster.ended(runId)), Array(4).fill('succeeded'));
  });

  for (const [action, outcome] of [
    ['terminate', 'failed'],
    ['cancel', 'aborted'],
  ] as const) {
    it(`shows as ${outcome} after "${action}" in Temporal`, async () => {
      const { cluster, project, gate } = await withSlowBatch();
      await cluster.worker('w');
      const caller = project.start('batch', 'run', 'night', '--json');
      await gate.reached();
      await cluster.temporal.client.workflow.getHandle((await cluster.latest('batch')).workflow?.id ?? '')[action]();
      assert.deepEqual(statuses(jsonOf(await caller.done)), [outcome, 'succeeded', outcome, 'skipped']);
      assert.equal((await cluster.latest('load')).status, outcome);
      assert.equal(await project.target.value(`select to_regclass('shop.slow')`), null);
    });
  }

  it('waits while no worker listens, says so, and can be aborted', async () => {
    const { cluster, project } = await withSlowBatch();
    const caller = project.start('batch', 'run', 'night', '--json');
    const run = await cluster.latest('batch');
    assert.equal((await project.json('abort', run.runId)).status, 'aborted');
    const result = await caller.done;
    assert.match(result.stderr, /No worker listens on the task queue/);
    assert.deepEqual(statuses(jsonOf(result)), ['aborted', 'aborted', 'skipped', 'skipped']);

    await cluster.worker('late');
    await cluster.histories(run);
    assert.equal((await runsOf(project)).length, 1);
  });

  it("keeps to a connection's limit over all workers and batches", async () => {
    const names = ['v1', 'v2', 'v3', 'w1', 'w2', 'w3'];
    const cluster = await createCluster(names.map(gatedView).join(''));
    const { project } = cluster;
    const batches = { v: { steps: [{ load: 'shop.v*' }] }, w: { steps: [{ load: 'shop.w*' }] } };
    cluster.catalog({ '*': {} }, { batches }, { connectionLimits: { shop: 2 } });
    const gate = await Gate.close(project.source);
    for (const name of ['one', 'two']) await cluster.worker(name);
    const first = cluster.report('batch', 'run', 'v');
    await gate.reached(2);
    const second = cluster.report('batch', 'run', 'w');
    await until('the second batch to ask for a slot again and again', async () => {
      const asking = `select count(*) from pg_stat_activity where datname = current_database()
        and query like 'select pg_try_advisory_lock($1) as taken%' and query_start > backend_start + interval '3s'`;
      return (await project.target.value(asking)) !== '0';
    });
    const sessions = `select count(*) from pg_stat_activity
      where datname = current_database() and wait_event = 'advisory' or datname = current_database() and state = 'idle in transaction'`;
    assert.equal(await project.source.value(sessions), '2');
    await gate.open();
    for (const run of await Promise.all([first, second])) assert.equal(run.objects[0]?.inserted, 60_000);
  });
});
