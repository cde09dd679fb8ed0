import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { createProject, type Project } from '../../support/project';
import { assertWorksAsDatabase, choose, indexed, populate, twoTables } from './structure-fixture';

const TEAMS = `
  create table team (id serial primary key, lead int);
  create table member (id serial primary key, team int not null references team on delete cascade);
  alter table team add foreign key (lead) references member;
  insert into team values (1), (2);
  insert into member values (1, 1), (2, 1), (3, 2), (4, 2);
  update team set lead = id * 2`;

const ONE_TABLE = `create table t (id int primary key, v text); insert into t values (1, 'a'), (2, 'b')`;

async function failure(project: Project) {
  const result = await project.run('populate', 'qa', '--json');
  assert.equal(result.code, 1, result.stdout + result.stderr);
  const run = jsonOf<RunReport>(result);
  return [run.error, ...run.objects.map(({ error }) => error)].join('\n');
}

async function ids(project: Project, table: string) {
  return (await project.target.query(`select id from ${table} order by id`)).join(' ');
}

async function constraints(project: Project, kinds = 'f') {
  const sql = `select conrelid::regclass || ' ' || pg_get_constraintdef(oid) from pg_constraint
    where connamespace = 'qa'::regnamespace and position(contype::text in $1) > 0`;
  return (await project.target.query(sql, [kinds])).flat().sort();
}

describe("a sandbox's structure", () => {
  it('keeps a cycle of foreign keys through overwrites of one table and of both, and reports orphans', async () => {
    const project = await createProject(TEAMS);
    const cycle = [
      'qa.member FOREIGN KEY (team) REFERENCES qa.team(id) ON DELETE CASCADE',
      'qa.team FOREIGN KEY (lead) REFERENCES qa.member(id)',
    ];
    for (const tables of [['*'], ['team'], ['*']]) {
      choose(project, tables);
      assert.equal(await populate(project), '');
      assert.deepEqual([await ids(project, 'qa.team'), await ids(project, 'qa.member')], ['1 2', '1 2 3 4']);
      assert.deepEqual(await constraints(project), cycle);
    }
    choose(project, ['*'], { tableFilters: [{ filter: 'id = 1', tables: ['team'] }] });
    assert.match(await populate(project), /qa\.member \(team\) to qa\.team \(id\) was left out: 2 orphan rows/);
    assert.deepEqual(await constraints(project), cycle.slice(1));
    choose(project, ['*']);
    await populate(project);
    assert.deepEqual(await constraints(project), cycle);
  });

  it('reports the orphans that an overwrite leaves in a table that is not chosen, and keeps them', async () => {
    const project = await createProject(TEAMS);
    choose(project, ['*']);
    await populate(project);
    choose(project, ['team'], { globalFilter: 'id = 1' });
    assert.match(await populate(project), /qa\.member \(team\).*2 orphan rows/);
    assert.equal(await ids(project, 'qa.member'), '1 2 3 4');
  });

  for (const action of ['cascade', 'set null', 'no action']) {
    it(`fails by name on someone else's foreign key with "on delete ${action}"`, async () => {
      const project = await createProject(ONE_TABLE);
      choose(project, ['t']);
      await populate(project);
      await project.target.query(`create table notes (id int constraint mine references qa.t on delete ${action});
        insert into notes values (2)`);
      assert.match(await failure(project), /public\.notes through the foreign key "mine"/);
      assert.deepEqual([await ids(project, 'qa.t'), await ids(project, 'notes')], ['1 2', '2']);
    });
  }

  it('copies each row of a partitioned table and of an inheriting one once', async () => {
    const project = await createProject(`
      create table parted (id int primary key) partition by range (id);
      create table low partition of parted for values from (0) to (10);
      create table high partition of parted default;
      create table parent (id int primary key); create table child () inherits (parent);
      insert into parted values (1), (11); insert into parent values (1); insert into child values (2)`);
    choose(project, ['*']);
    await populate(project);
    const tables = await project.target.query(`select tablename from pg_tables where schemaname = 'qa' order by 1`);
    assert.deepEqual(tables.flat(), ['child', 'parent', 'parted']);
    assert.deepEqual(await Promise.all(tables.map(([name]) => ids(project, `qa.${name}`))), ['2', '1', '1 11']);
    choose(project, ['parent']);
    await populate(project);
    assert.equal(await ids(project, 'qa.parent'), '1 2');
  });

  it("asks once before overwriting someone else's tables, and fills them parents first", async () => {
    const project = await createProject(`${ONE_TABLE}; create table a (id int); insert into a values (2)`);
    await project.target.query(`create schema qa; create table qa.t (id serial primary key);
      create table qa.a (id int references qa.t); create table qa.heir () inherits (qa.t);
      insert into qa.t values (9); insert into qa.a values (9); insert into qa.heir values (8)`);
    choose(project, ['*']);
    assert.match(await failure(project), /did not create qa\.a, qa\.t.*--yes/);
    assert.equal(await ids(project, 'qa.a'), '9');
    await populate(project, '--yes');
    await populate(project);
    assert.deepEqual([await ids(project, 'qa.a'), await ids(project, 'qa.t')], ['2', '1 2 8']);
    await project.target.query('drop table qa.a; create table qa.a (id int)');
    assert.match(await failure(project), /did not create qa\.a, and/);
  });

  it('leaves out a disabled field with the keys that need it, also one disabled later', async () => {
    const project =
      await createProject(`create table t (id int primary key, card text not null unique, v text not null unique);
      create index on t (id, card); insert into t values (1, 'secret', 'a')`);
    choose(project, ['t'], {}, { t: { fields: { card: false } } });
    await populate(project);
    assert.deepEqual(await project.target.query('select * from qa.t'), [['1', 'a']]);
    assert.deepEqual(await indexed(project), ['t (id)', 't (v)']);
    choose(project, ['t'], {}, { t: { fields: { card: false, v: false } } });
    await populate(project);
    assert.deepEqual(await project.target.query('select * from qa.t'), [['1', null]]);
    assert.deepEqual(await indexed(project), ['t (id)']);
  });

  it('adds and widens columns as the source changes', async () => {
    const project = await createProject(ONE_TABLE);
    choose(project, ['t']);
    await populate(project);
    await project.source.query(
      `alter table t alter id type bigint, add n int; insert into t values (5000000000, 'c', 7)`,
    );
    await populate(project);
    assert.equal(await project.target.value('select n from qa.t where id = 5000000000'), '7');
    assert.equal(await project.target.value('insert into qa.t default values returning id'), '5000000001');
  });

  it('shows a reader with an older snapshot the rows from before an overwrite', async () => {
    const project = await createProject(ONE_TABLE);
    choose(project, ['t']);
    await populate(project);
    const reader = await project.target.session();
    await reader.query('begin isolation level repeatable read; select 1');
    await populate(project, '--global-filter', 'id = 1');
    assert.deepEqual(await reader.query('select count(*) from qa.t'), [['2']]);
  });

  for (const id of ['serial primary key', 'int generated by default as identity unique']) {
    it(`carries over ids, defaults, keys and indexes, with an id that is ${id}`, async () => {
      await assertWorksAsDatabase(await createProject(twoTables(id, 'timestamptz')));
    });
  }
});
