import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publicData } from '../../support/public-data';
import { assertChinookSubset, foreignKeysIn, sandboxOf } from '../workspace/subset-fixture';
import { subsetSuite } from '../workspace/subset-suite';
import { sqliteProject } from './fixture';

describe('a sandbox from SQLite', () => {
  subsetSuite(sqliteProject, { seed: 4, inline: true });

  it('has a share of Chinook', async () => {
    const project = await sqliteProject('');
    writeFileSync(join(project.folder, 'shop.db'), publicData('chinook/chinook.sqlite'));
    await assertChinookSubset(project);
  });

  it('follows a key that ignores letter case', async () => {
    const project =
      await sqliteProject(`create table p (k text collate nocase primary key); insert into p values ('Ab'), ('c');
      create table c (id integer primary key, k text references p); insert into c values (1, 'aB'), (2, 'c')`);
    sandboxOf(project, { subset: true, tableFilters: [{ tables: ['p'], filter: "k = 'ab'" }] });
    await project.json('populate', 'qa');
    assert.deepEqual(await project.target.query('select id from box.c'), [['1']]);
  });

  it('gives a field with no values the type of the key that it refers to', async () => {
    const project =
      await sqliteProject(`create table days (day text primary key); insert into days values ('2024-01-31');
      create table t (id integer primary key, day text references days); insert into t values (1, null)`);
    sandboxOf(project, {});
    await project.json('populate', 'qa');
    assert.deepEqual(
      [await foreignKeysIn(project), await project.target.value('select pg_typeof(day) from box.t')],
      ['1', 'date'],
    );
  });
});
