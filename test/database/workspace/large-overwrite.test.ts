import assert from 'node:assert/strict';
import { createProject, objectNamed, type Project } from '../../support/project';
import { choose, populate } from './structure-fixture';

const STATE = 'select count(*), min(v), (select min(v) from qa.small) from qa.t';
const [OLD, NEW] = [[['6000', 'old', 'old']], [['5999', 'new', 'new']]];
const FILE = `select pg_relation_filenode('qa.t')`;

/** A sandbox that is large enough to be truncated, and a source that has changed since. */
async function outdatedSandbox(): Promise<Project> {
  const project = await createProject(`
    create table t (id int primary key, v text, pad text);
    insert into t select n, 'old', repeat('x', 1000) from generate_series(1, 6000) n;
    create table small (id int primary key, t int references t, v text); insert into small values (1, 1, 'old')`);
  choose(project, ['*']);
  await populate(project);
  await project.source.query(`delete from t where id = 2; update t set v = 'new'; update small set v = 'new'`);
  return project;
}

/** What a reader sees after a population, if its snapshot is from before. */
async function seenAcross(project: Project) {
  const reader = await project.target.session();
  await reader.query('begin isolation level repeatable read; select 1');
  const { deleted, inserted } = objectNamed(await project.json('populate', 'qa'), 't');
  assert.deepEqual([deleted, inserted, await project.target.query(STATE)], [6000, 5999, NEW]);
  return reader.query(STATE);
}

describe('overwriting a large sandbox', () => {
  it('leaves no dead rows, and shows an older snapshot the new rows of every table', async () => {
    const project = await outdatedSandbox();
    await project.target.query('create view qa.mine as table qa.t');
    const file = await project.target.value(FILE);
    assert.deepEqual(await seenAcross(project), NEW);
    assert.notEqual(await project.target.value(FILE), file);
    assert.equal(await project.target.value('select count(*) from qa.mine'), '5999');
    await assert.rejects(project.target.query('insert into qa.small (t) values (2)'), /foreign key/);
  });

  const obstacles = {
    'a trigger': `create function f() returns trigger language plpgsql as 'begin return null; end';
      create trigger f after delete on qa.small execute function f()`,
    'a rule': 'create rule r as on delete to qa.small do also notify gone',
    'a publication': `create publication p for tables in schema qa with (publish = 'insert, delete')`,
    'a foreign key from outside': 'create table notes (small int references qa.small)',
  };
  for (const [name, sql] of Object.entries(obstacles)) {
    it(`deletes the rows of every table where one has ${name}`, async () => {
      const project = await outdatedSandbox();
      await project.target.query(sql);
      assert.deepEqual(await seenAcross(project), OLD);
    });
  }

  const settings = {
    'a threshold is set': { rejectionThreshold: 1 },
    'a batch size is set': { batchCommitSize: 2000 },
    'a prescript keeps the rows from being frozen': { prescripts: { target: 'declare c cursor for select 1' } },
  };
  for (const [name, setting] of Object.entries(settings)) {
    it(`deletes the rows where ${name}`, async () => {
      const project = await outdatedSandbox();
      choose(project, ['*'], setting);
      assert.deepEqual(await seenAcross(project), OLD);
    });
  }

  it('names a refused row once, and keeps the old rows', async () => {
    const project = await outdatedSandbox();
    await project.target.query('alter table qa.t add check (id <> 3000) not valid');
    const result = await project.run('populate', 'qa');
    assert.equal(result.code, 1);
    assert.match(result.stdout + result.stderr, /1 row was rejected, at \(id\) = \(3000\)/);
    assert.equal((await project.json('rejects')).rejects.length, 1);
    assert.deepEqual(await project.target.query(STATE), OLD);
  });
});
