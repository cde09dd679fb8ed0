import assert from 'node:assert/strict';
import { column, controlled, DAY, MINUTE } from './fixture';

const STAGED = 'select ts from sap.t order by ts';

describe('retention', () => {
  it('leaves staging alone without cleanupStaging', async () => {
    const { project, controller } = await controlled({ stagingRetention: '1d' });
    await controller.at(0);
    await controller.at(400 * DAY);
    assert.equal(await column(project, STAGED), '1,2');
  });

  for (const statisticsRetention of ['90d', '1h']) {
    it(`removes what was merged stagingRetention ago, with statistics kept for ${statisticsRetention}`, async () => {
      const settings = { cleanupStaging: true, stagingRetention: '10d', statisticsRetention };
      const { project, controller, stage } = await controlled(settings);
      await controller.at(0);
      await stage(`(1, 10, 'U', 'c')`);
      await controller.at(5 * DAY);
      await controller.at(10 * DAY - 1);
      assert.equal(await column(project, STAGED), '1,2,10');
      await controller.at(10 * DAY);
      assert.equal(await column(project, STAGED), '10');
      await controller.at(15 * DAY);
      assert.equal(await column(project, STAGED), '');
      assert.equal(await column(project, 'select v from sap.t_view order by id'), 'c,b');
    });
  }

  it('keeps a waiting record, however old, and the other rows of its key', async () => {
    const settings = { cleanupStaging: true, stagingRetention: '1d', mergePeriod: '5d' };
    const { project, controller, stage } = await controlled(settings);
    await controller.at(0);
    await stage(`(1, 0, 'U', 'late'), (null, -1, 'I', 'keyless')`);
    assert.deepEqual(await controller.at(2 * DAY), []);
    assert.equal(await column(project, STAGED), '-1,0,1');
    assert.deepEqual(await controller.at(5 * DAY), [2]);
    assert.equal(await column(project, STAGED), '');
  });

  it('removes old statistics, and still knows when the last merge was', async () => {
    const { controller, stage } = await controlled({ statisticsRetention: '1d', mergePeriod: '3d' });
    await controller.at(0);
    await controller.at(DAY - MINUTE);
    assert.equal((await controller.status()).merges[0]?.inserted, 2);
    await controller.at(DAY);
    assert.deepEqual((await controller.status()).merges, []);
    await stage(`(3, 3, 'I', 'c')`);
    assert.deepEqual(await controller.at(2 * DAY), []);
    assert.deepEqual(await controller.at(3 * DAY), [1]);
  });
});
