import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';

async function appended(sql, settings = {}) {
  const project = await createProject(sql);
  project.catalog({ t: { mergeStrategy: 'append', ...settings } });
  await project.load();
  return project;
}

async function assertNothingMore(project) {
  assert.deepEqual(changes(await project.load()), {});
  assert.deepEqual(changes(await project.load()), {});
}

describe('append across changes of structure', () => {
  it('appends nothing again through a series of added, renamed and dropped fields', async () => {
    const project = await appended(`create table t (id int, v text); insert into t values (1, 'a'), (1, 'a')`);
    await project.source.query(`alter table t add tier text default 'basic'`);
    await assertNothingMore(project);
    await project.source.query(`insert into t values (2, 'b', 'gold')`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    for (const change of ['add size int default 5', 'rename v to a_label', 'drop id']) {
      await project.source.query(`alter table t ${change}`);
      await assertNothingMore(project);
    }
    assert.deepEqual(await project.rows('t', 'id, a_label, tier, size'), [
      ['1', 'a', null, null],
      ['1', 'a', null, null],
      ['2', 'b', 'gold', null],
    ]);
  });

  it('still appends a new row that differs from a stored one only in the new field', async () => {
    const project = await appended(`create table t (v text); insert into t values ('a')`);
    await project.source.query(`alter table t add n int default 1; insert into t values ('a', 2)`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    await assertNothingMore(project);
  });

  it('recognises its rows after a type changes', async () => {
    const project = await appended(`create table t (price int, paid boolean); insert into t values (5, true)`);
    await project.source.query(`alter table t alter price type numeric(8,2); insert into t values (5.75, true)`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    await project.source.query(`alter table t alter paid type int using paid::int`);
    await assertNothingMore(project);
    assert.deepEqual(await project.rows('t', 'price'), [['5.00'], ['5.75']]);
  });

  it('recognises rows that were outside the filter when a field was added', async () => {
    const project = await appended(`create table t (id int); insert into t values (1), (2)`);
    await project.source.query(`alter table t add tier text default 'basic'`);
    project.catalog({ t: { mergeStrategy: 'append', where: 'id = 1' } });
    await assertNothingMore(project);
    project.catalog({ t: { mergeStrategy: 'append' } });
    await assertNothingMore(project);
  });

  it('takes over a table that was merged by key', async () => {
    const project = await appended(`create table t (id int primary key, v text); insert into t values (1, 'a')`, {
      mergeStrategy: 'full',
    });
    project.catalog({ t: { mergeStrategy: 'append' } });
    await assertNothingMore(project);
    await project.source.query(`update t set v = 'b'`);
    await project.load();
    assert.deepEqual(await project.rows(), [
      ['1', 'a'],
      ['1', 'b'],
    ]);
  });
});
