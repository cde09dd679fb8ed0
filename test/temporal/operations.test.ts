import assert from 'node:assert/strict';
import { statuses } from '../database/batch/fixture';
import { closeReceivers, startWebhook } from '../support/receivers';
import { until } from '../support/until';
import { createCluster } from './cluster';

describe('checks, steps and notifications on Temporal', function () {
  this.timeout(600_000);
  afterEach(closeReceivers);

  it('work as they do locally, and each run is told of once', async () => {
    const cluster = await createCluster(`create table t (id int primary key, v text); insert into t values (1, null)`);
    const { project } = cluster;
    const [hook, lineage] = [await startWebhook(), await startWebhook()];
    project.env.HOOK_URL = hook.url;
    const steps = [
      { load: 'shop' },
      { load: 'shop', dryRun: true, full: true },
      { sql: 'create table report as select v, $run_date::date from shop.t' },
      { run: [process.execPath, '-p', 'process.env.TIDEMARK_RUN_ID + process.env.HOOK_URL'] },
    ];
    const settings = {
      temporal: { address: '${TEMPORAL_ADDRESS}', taskQueue: cluster.taskQueue },
      openLineage: lineage.url,
    };
    const notifications = { team: { webhook: '${HOOK_URL}', on: ['failed', 'recovered'] } };
    cluster.catalog({ t: { checks: [{ notNull: 'v' }] } }, { settings, notifications, batches: { night: { steps } } });
    await cluster.worker('first');
    const failed = await cluster.report('batch', 'run', 'night');
    assert.match(failed.objects[0]?.error ?? '', /`notNull: v` fails for 1 row/);
    assert.equal((await project.run('status', 'night')).code, 1);

    await project.source.query(`update t set v = 'a'`);
    const run = await cluster.report('batch', 'restart', failed.runId);
    assert.deepEqual(statuses(run), Array(5).fill('succeeded'));
    assert.equal(run.objects[3]?.output, `${run.runId}***\n`);
    assert.equal(await project.target.value('select v from report'), 'a');
    assert.equal((await project.run('status')).code, 0);
    await project.json('schedule', '--once');
    await until('the events', () => hook.requests.length >= 2 && lineage.requests.length >= 12);
    assert.deepEqual(
      hook.take().map(({ event, runId }) => [event, runId]),
      [
        ['failed', failed.runId],
        ['recovered', run.runId],
      ],
    );
    assert.deepEqual(
      lineage
        .take()
        .map(({ eventType }) => eventType)
        .sort(),
      [...Array(4).fill('COMPLETE'), 'FAIL', 'FAIL', ...Array(6).fill('START')],
    );
  });
});
