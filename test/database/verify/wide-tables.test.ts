import assert from 'node:assert/strict';
import { jsonOf } from '../../support/cli';
import { createProject, objectNamed } from '../../support/project';

const WIDTH = 850;

describe('a table with more than half of the columns that a query can have', () => {
  it('is loaded and verified under each way of merging', async () => {
    const columns = Array.from({ length: WIDTH }, (_, index) => `c${index} smallint default 1`).join(', ');
    const objects = {
      keyed: { candidateKey: 'id' },
      deduped: { mergeStrategy: 'fullDedupe', candidateKey: 'id', watermark: 'c0' },
      keyless: {},
      appended: { mergeStrategy: 'append' },
    };
    const project = await createProject(`create table t (id int, ${columns}); insert into t values (1), (2);
      ${Object.keys(objects)
        .map((name) => `create view ${name} as table t`)
        .join(';')}`);
    project.catalog(objects);
    await project.json('load');
    await project.source.query('update t set c849 = 5 where id = 2');
    await project.target.query('update shop.appended set c7 = 9 where id = 1');
    const run = jsonOf(await project.run('verify', '--json'));
    for (const name of ['keyed', 'deduped'])
      assert.match(objectNamed(run, name).error ?? '', /\(id\) = \(2\) in "c849"/);
    assert.match(objectNamed(run, 'keyless').error ?? '', /1 row is missing.*1 row is only/);
    assert.match(objectNamed(run, 'appended').error ?? '', /1 row is missing.*1 row is different.* in "c7"/);

    await project.target.query('update shop.appended set c7 = 1');
    const fields = { c3: false };
    project.catalog(objects, { defaults: { fields } });
    await project.json('load');
    await project.json('verify');
  });
});
