import assert from 'node:assert/strict';
import { onlyObject } from '../../support/project';
import { failedMerge, replicate } from '../../support/replication';
import { column, controlled, DAY, MINUTE } from './fixture';

const MERGED = 'select v from sap.t_merge order by id, v';

describe('settings that change under the controller', () => {
  it('rebuild the table at once, in one transaction, as a recorded run', async () => {
    const { project, controller, stage } = await controlled();
    await stage(`(1, 3, 'U', 'c')`);
    await controller.at(0);
    await project.target.query(`alter table sap.t_merge add constraint refusal check (v <> 'a')`);
    replicate(project, { t: { candidateKey: ['id', 'v'] } });
    assert.equal((await controller.attempt(MINUTE)).runs[0]?.status, 'failed');
    assert.equal(await column(project, MERGED), 'c,b');

    await project.target.query('alter table sap.t_merge drop constraint refusal');
    assert.deepEqual(await controller.at(MINUTE), [3]);
    assert.equal(await column(project, MERGED), 'a,c,b');
    const [run] = (await project.json('runs')).runs;
    assert.match(run?.objects[0]?.warnings.join() ?? '', /"candidateKey" has changed/);
    await project.target.query('drop table sap.t_merge cascade');
    assert.deepEqual(await controller.at(2 * MINUTE), [3]);
  });

  it('wait for --yes where they remove rows, and the run counts those', async () => {
    const { project, controller, stage } = await controlled();
    await stage(`(1, 3, 'D', null)`);
    await controller.at(0);
    replicate(project, { t: {} }, { deleteType: 'hard' });
    const { runs, errors } = await controller.attempt(DAY);
    assert.deepEqual(runs, []);
    assert.match(errors[0]?.message ?? '', /removes 1 row of sap\.t_merge/);
    assert.equal(errors[0]?.failure?.code, 'unconfirmed-merge');
    assert.match((await failedMerge(project)).error, /merge --yes/);
    assert.match(onlyObject(await project.json('merge', '--dry-run')).warnings.join(), /1 row.*needs --yes/);
    assert.equal(await column(project, MERGED), 'a,b');

    project.write('more.catalog.yaml', 'batches: { harden: { steps: [{ merge: sap, yes: true }] } }');
    assert.equal(onlyObject(await project.json('batch', 'run', 'harden')).deleted, 1);
    assert.equal(await column(project, MERGED), 'b');
    assert.deepEqual(await controller.at(2 * DAY), []);
  });

  it('wait as well where a rebuild would reject or delete merged rows, or lose a dropped column', async () => {
    const hard = { deleteType: 'hard' };
    const { project, controller } = await controlled(hard);
    await project.target.query(`alter table sap.t add at integer; update sap.t set at = 1 where id = 1`);
    await controller.at(0);
    replicate(project, { t: {} }, { ...hard, timestampField: 'at' });
    assert.match((await failedMerge(project)).error, /"timestampField" rejects the records of 1 row/);
    replicate(project, { t: {} }, { ...hard, insertFlag: 'C', deleteFlag: 'I' });
    assert.match((await failedMerge(project)).error, /"deleteFlag" removes 2 rows/);
    await project.target.query('alter table sap.t drop at');
    replicate(project, { t: {} }, { ...hard, sequenceField: 'v' });
    assert.match((await failedMerge(project)).error, /no longer has "at", so 1 row/);
    assert.equal(onlyObject(await project.json('merge', '--yes')).inserted, 2);
  });
});

describe('the controller', () => {
  it('tries a merge again whose connection is ended, in the same run', async () => {
    const { project, controller, stage } = await controlled();
    await controller.at(0);
    await project.target.query(`create sequence sap.attempts;
      create function sap.hang_up() returns trigger language plpgsql as $$ begin
        if nextval('sap.attempts') = 1 then
          perform pg_terminate_backend(pid) from pg_stat_activity where datname = current_database()
            and application_name = current_setting('application_name') order by pid = pg_backend_pid();
        end if;
        return new;
      end $$;
      create trigger hang_up before insert on sap.t_merge for each row execute function sap.hang_up()`);
    await stage(`(3, 3, 'I', 'c')`);
    assert.deepEqual(await controller.at(DAY), [1]);
    assert.match(controller.notices(), /trying again/);
    assert.equal(await column(project, MERGED), 'a,b,c');
    assert.equal(await column(project, 'select status from _tidemark.runs'), 'succeeded,succeeded');
  });

  it('leaves rejected records in staging when it cleans up', async () => {
    const settings = { cleanupStaging: true, stagingRetention: '1d', rejectionThreshold: 1 };
    const { project, controller, stage } = await controlled(settings);
    await stage(`(3, 1, 'r', 'c')`);
    await controller.at(0);
    await controller.at(DAY);
    replicate(project, { t: {} }, { ...settings, insertFlag: 'I,r' });
    assert.deepEqual(await controller.at(DAY + MINUTE), [1]);
    assert.equal(await column(project, MERGED), 'a,b,c');
  });

  it("keeps the only copy of a deactivated table's rows, unless backupRetention is set", async () => {
    const { project, controller } = await controlled();
    await controller.at(0);
    replicate(project, { t: { enabled: false } });
    await controller.at(DAY);
    await project.target.query('truncate sap.t');
    await controller.at(99 * DAY);
    assert.equal((await controller.status()).backups.length, 1);
    replicate(project, { t: { enabled: false } }, { backupRetention: '30d' });
    await controller.at(100 * DAY);
    assert.deepEqual((await controller.status()).backups, []);
    replicate(project, { t: {} });
    assert.match((await failedMerge(project)).error, /no backup/);
  });
});
