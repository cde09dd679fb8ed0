import assert from 'node:assert/strict';
import { createStaging, replicate, stagingTable } from '../../support/replication';
import { column, controlled, Controller, DAY } from './fixture';

const CLEANING = { cleanupStaging: true, stagingRetention: '1d', backupRetention: '10d' };

describe('deactivation', () => {
  for (const deleteType of ['soft', 'hard']) {
    it(`backs up, and goes on from there with ${deleteType} deletes`, async () => {
      const settings = { ...CLEANING, deleteType };
      const { project, controller, stage } = await controlled(settings);
      await stage(`(2, 5, 'D', null)`);
      await controller.at(0);
      await controller.at(DAY);
      assert.equal(await column(project, 'select count(*) from sap.t'), '0');
      await stage(`(3, 6, 'I', 'waiting')`);
      replicate(project, { t: { enabled: false } }, settings);
      await controller.at(2 * DAY);
      assert.deepEqual(await controller.at(3 * DAY), []);
      const { state, backups } = await controller.status();
      assert.equal(state, 'deactivated');
      assert.match(backups.join(), /^sap\.t_merge_bak_\d{14}$/);
      const left = `select count(*) from pg_class where relname in ('t_merge', 't_view', 't_stream')`;
      assert.equal(await column(project, left), '0');

      await stage(`(4, 7, 'I', 'meanwhile'), (2, 4, 'U', 'late')`);
      replicate(project, { t: {} }, settings);
      await controller.at(4 * DAY);
      assert.equal(await column(project, 'select v from sap.t_view order by id'), 'a,waiting,meanwhile');
    });
  }

  for (const cleanupStaging of [true, false]) {
    it(`drops an old backup, and then ${cleanupStaging ? 'refuses' : 'rebuilds from staging'}`, async () => {
      const settings = { ...CLEANING, cleanupStaging };
      const { project, controller } = await controlled(settings);
      await controller.at(0);
      await controller.at(DAY);
      replicate(project, { t: { enabled: false } }, settings);
      await controller.at(2 * DAY);
      const backups = `select count(*) from pg_tables where tablename ~ '_bak_'`;
      await controller.at(12 * DAY - 1);
      assert.equal(await column(project, backups), '1');
      await controller.at(12 * DAY);
      assert.equal(await column(project, backups), '0');

      replicate(project, { t: {} }, settings);
      const { errors } = await controller.attempt(13 * DAY);
      if (cleanupStaging) assert.match(errors[0]?.message ?? '', /backup/);
      else assert.equal(await column(project, 'select v from sap.t_merge order by id'), 'a,b');
    });
  }

  it('gives long names that begin alike a backup each, within 63 bytes', async () => {
    const names = ['a', 'b'].map((end) => 'é'.repeat(27) + end);
    const project = await createStaging(names.map((name) => stagingTable(name)).join(''));
    const controller = new Controller(project);
    for (const enabled of [true, false]) {
      replicate(project, Object.fromEntries(names.map((name) => [name, { enabled }])));
      await controller.at(0);
    }
    assert.equal(await column(project, `select count(*) from pg_tables where tablename ~ '^é+_bak_[0-9]{14}$'`), '2');
  });
});
