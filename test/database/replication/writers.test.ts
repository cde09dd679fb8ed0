import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Database } from '../../support/postgres';
import { onlyObject, type Project } from '../../support/project';
import { callTask, createStaging, replicate, rowsOf, stagingTable, waiting } from '../../support/replication';

async function deployed(sql = stagingTable('t')): Promise<Project> {
  const project = await createStaging(sql);
  replicate(project, { t: {} });
  await project.json('merge');
  return project;
}

function copy({ server }: Project, { port, name, login }: Database, table: string, input: string) {
  const connection = ['-h', '127.0.0.1', '-p', String(port), '-U', login.user, '-d', name];
  const args = ['-X', ...connection, '-c', `copy ${table} from stdin`];
  execFileSync(join(server.bin, 'psql'), args, { input, env: { PGPASSWORD: login.password } });
}

/** The view has these ids and values at once, and the table after the next merge. */
async function assertCurrent(project: Project, values: string[]) {
  const rows = values.map((v, index) => [String(index + 1), v]);
  assert.deepEqual(await rowsOf(project, 't_view'), rows);
  await callTask(project, 't');
  assert.deepEqual([await rowsOf(project, 't_merge'), await waiting(project, 't')], [rows, 0]);
}

describe('a writer to staging', () => {
  it('may use COPY, or INSERT with no column list, with no privilege but INSERT', async () => {
    const project = await createStaging(stagingTable('t'));
    const login = await project.server.createLogin();
    await project.target.query(`grant usage on schema sap to ${login.user}; grant insert on sap.t to ${login.user}`);
    replicate(project, { t: {} });
    await project.json('merge');

    const writer = new Database(project.target.port, project.target.name, login);
    copy(project, writer, 'sap.t', '1\t1\tI\tcopied\n');
    assert.equal(await waiting(project, 't'), 1);
    await writer.query(`set search_path = ''; insert into sap.t values (2, 1, 'I', 'inserted')`);
    await assertCurrent(project, ['copied', 'inserted']);
    assert.deepEqual((await project.target.query('select * from sap.t order by id'))[0], ['1', '1', 'I', 'copied']);
    for (const object of ['t_merge', 't_stream', 't_view']) {
      await assert.rejects(writer.query(`select from sap.${object}`), /permission denied/);
    }
  });

  it('is merged when it writes as a replica, and not when it rolls back', async () => {
    const project = await deployed();
    await project.target.query(`set session_replication_role = replica; insert into sap.t values (1, 1, 'I', 'a')`);
    await project.target.query(`begin; insert into sap.t values (2, 1, 'I', 'undone'); rollback`);
    assert.equal(await waiting(project, 't'), 1);
    await assertCurrent(project, ['a']);
  });

  it('may write to a partitioned table, to a partition, or to one made later', async () => {
    const project = await deployed(`${stagingTable('t', 'partition by range (ts)')}
      create table sap.early partition of sap.t for values from (0) to (10);
      insert into sap.t values (1, 1, 'I', 'beforehand')`);
    await project.target.query(`
      insert into sap.t values (2, 1, 'I', 'parent');
      insert into sap.early values (3, 1, 'I', 'partition');
      create table sap.late (v text, op text, ts integer, id integer);
      alter table sap.t attach partition sap.late for values from (10) to (20)`);
    copy(project, project.target, 'sap.late', 'later\tI\t11\t4\n');
    assert.equal(await waiting(project, 't'), 3);
    await assertCurrent(project, ['beforehand', 'parent', 'partition', 'later']);
  });
});

describe('a column added to staging', () => {
  for (const merger of ['merge', 'the task']) {
    it(`is carried through, from records written before ${merger} next runs`, async () => {
      const project = await deployed(`${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'merged')`);
      await project.target.query(`
        insert into sap.t values (2, 1, 'I', 'waiting');
        alter table sap.t add tier text;
        insert into sap.t values (3, 1, 'I', 'new', 'gold')`);
      if (merger === 'the task') await callTask(project, 't');
      await project.json('merge');
      await project.target.query(`insert into sap.t values (4, 1, 'I', 'newer', 'silver')`);
      const rows = [
        ['1', 'merged', null],
        ['2', 'waiting', null],
        ['3', 'new', 'gold'],
        ['4', 'newer', 'silver'],
      ];
      assert.deepEqual(await rowsOf(project, 't_merge', 'id, v, tier'), rows.slice(0, 3));
      assert.deepEqual(await rowsOf(project, 't_view', 'id, v, tier'), rows);
    });
  }

  it('has its default in the rows that were merged or waiting, as it has in staging', async () => {
    const project = await deployed(`${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'merged')`);
    await project.target.query(`
      insert into sap.t values (2, 1, 'I', 'waiting');
      alter table sap.t add tier text default 'basic'`);
    await project.json('merge');
    assert.deepEqual(await rowsOf(project, 't_merge', 'id, tier'), await rowsOf(project, 't', 'id, tier'));
  });
});

describe('a column widened in staging', () => {
  it('neither stops the writer nor rounds its values', async () => {
    const project = await deployed('create table sap.t (id integer, ts integer, op text, v numeric(4, 1))');
    await project.target.query(`
      alter table sap.t alter v type numeric(12, 4);
      insert into sap.t values (1, 1, 'I', 1.2345), (2, 1, 'I', 123456.5)`);
    assert.equal(onlyObject(await project.json('merge')).inserted, 2);
    await assertCurrent(project, ['1.2345', '123456.5000']);
  });
});
