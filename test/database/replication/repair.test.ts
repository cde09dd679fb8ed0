import assert from 'node:assert/strict';
import { onlyObject, type Project } from '../../support/project';
import { callTask, createStaging, replicate, rowsOf, stagingTable, waiting } from '../../support/replication';

const PARTITIONED = `${stagingTable('t', 'partition by range (ts)')} create table sap.rest partition of sap.t default`;
const asReplica = (id: number): string =>
  `set session_replication_role = replica; insert into sap.t values (${id}, 1, 'I', 'a')`;

async function deployed(sql: string): Promise<Project> {
  const project = await createStaging(sql);
  replicate(project, { t: {} });
  await project.json('merge');
  return project;
}

describe('a deployment that is not as this Tidemark would make it', () => {
  for (const [name, staging, change] of [
    ['all triggers were switched off and on', stagingTable('t'), 'sap.t disable trigger all, enable trigger all'],
    ["a partitioned table's were", PARTITIONED, 'sap.t disable trigger all, enable trigger all'],
    ["one partition's were switched off", PARTITIONED, 'sap.rest disable trigger all'],
  ] as const) {
    it(`captures again, and finds what it missed, after ${name}`, async () => {
      const project = await deployed(staging);
      await project.target.query(`alter table ${change}`);
      await project.target.query(asReplica(1));
      const { inserted, warnings } = onlyObject(await project.json('merge'));
      assert.equal(inserted, 1);
      assert.match(warnings.join(), /all of staging is merged again/);
      await project.target.query(asReplica(2));
      await project.target.query(`insert into sap.t values (3, 1, 'I', 'a')`);
      assert.equal(await waiting(project, 't'), 2);
      assert.deepEqual(onlyObject(await project.json('merge')).warnings, []);
    });
  }

  it("gets this version's task, and keeps its rows, the waiting records and what is built on its view", async () => {
    const project = await deployed(`${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'merged')`);
    await project.target.query(`
      create view sap.mine as table sap.t_view;
      insert into sap.t values (2, 1, 'I', 'waiting');
      update _tidemark.replicas set definition = definition - 'code';
      do $$ begin
        execute replace(pg_get_functiondef('sap.t_task'::regproc), 'started := ', 'raise ''older''; started := ');
      end $$`);
    await assert.rejects(callTask(project, 't'), /older/);
    const { read, warnings } = onlyObject(await project.json('merge'));
    assert.deepEqual([read, warnings], [1, []]);
    assert.deepEqual((await rowsOf(project, 'mine', 'v')).flat(), ['merged', 'waiting']);
    assert.deepEqual(onlyObject(await project.json('merge', '--dry-run')).statements, ['call "sap"."t_task"()']);
  });
});
