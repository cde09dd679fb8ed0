import assert from 'node:assert/strict';
import { disconnected } from '../../support/gate';
import { replicate, waiting } from '../../support/replication';
import { until } from '../../support/until';
import { column, controlled, Controller, DAY, MINUTE } from './fixture';

describe('the controller', () => {
  it('merges once the period is over, and records no run while nothing waits', async () => {
    const { project, controller, stage } = await controlled({ mergePeriod: '5m' });
    assert.equal((await controller.status()).state, 'notDeployed');
    assert.deepEqual(await controller.at(DAY), [2]);
    await stage(`(1, 3, 'U', 'c')`);
    assert.deepEqual(await controller.at(DAY + 5 * MINUTE - 1), []);
    assert.equal((await controller.status()).waiting, 1);
    assert.deepEqual(await controller.at(DAY + 5 * MINUTE), [1]);
    assert.deepEqual(await controller.at(2 * DAY), []);
    assert.equal(await column(project, 'select kind || status from _tidemark.runs'), 'mergesucceeded,mergesucceeded');
    assert.equal(await column(project, 'select v from sap.t_merge order by id'), 'c,b');
  });

  it('merges early when deltaSize records wait', async () => {
    const { controller, stage } = await controlled({ mergePeriod: '1d', deltaSize: 2 });
    await controller.at(0);
    await stage(`(3, 3, 'I', 'c')`);
    assert.deepEqual(await controller.at(MINUTE), []);
    await stage(`(4, 4, 'I', 'd')`);
    assert.deepEqual(await controller.at(2 * MINUTE), [2]);
  });

  it('repeats nothing beside other controllers', async () => {
    const { project, stage } = await controlled({ deltaSize: 1 });
    for (const expected of [2, 1, 1]) {
      const reads = await Promise.all([1, 2, 3].map(() => new Controller(project).at(0)));
      assert.deepEqual(reads.flat(), [expected]);
      await stage(`(3, 3, 'I', 'c')`);
    }
    assert.equal(await column(project, 'select count(*) from _tidemark.runs'), '3');
  });

  it('outlives a broken catalog and a target that is down, and holds no connection between wakes', async () => {
    const settings = { controllerPeriod: '10s', deltaSize: 1 };
    const { project, controller, stage } = await controlled(settings);
    const sleeps = await controller.loop(
      async () => {
        await disconnected(project.target);
        await stage(`(3, 3, 'I', 'c')`);
        project.write('main.catalog.yaml', 'replications: [');
      },
      () => {
        assert.match(controller.notices(), /main\.catalog\.yaml:1/);
        replicate(project, { t: {} }, settings);
        project.env.LAKE_URL = project.target.url.replace(/\/(\w+)(\?|$)/, '/absent$2');
      },
      async () => {
        assert.match(controller.notices(), /absent/);
        assert.equal(await waiting(project, 't'), 1);
        project.env.LAKE_URL = project.target.url;
        replicate(project, { t: {} }, { ...settings, controllerPeriod: '5s' });
      },
      async () => assert.equal(await waiting(project, 't'), 0),
    );
    assert.deepEqual(sleeps, [10_000, 10_000, 10_000, 5000]);
  });

  it('exits with 1 under --once for a mistake in the catalog', async () => {
    const { project } = await controlled();
    assert.equal((await project.json('schedule', '--once')).runs.length, 1);
    for (const mistake of [{ timestampField: 'absent' }, { mergePeriod: 'often' }, { timestampField: undefined }]) {
      replicate(project, { t: {} }, mistake);
      const { code, stderr } = await project.run('schedule', '--once');
      assert.equal(code, 1, stderr);
      assert.match(stderr, /main\.catalog\.yaml:\d+/);
    }
  });

  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    it(`exits with 0 on ${signal}`, async () => {
      const { project, controller } = await controlled();
      const running = project.start('schedule');
      await until('the first merge', async () => (await controller.status()).merges.length > 0);
      running.kill(signal);
      const { code, stderr } = await running.done;
      assert.equal(code, 0, stderr);
    });
  }
});
