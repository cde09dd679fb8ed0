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
