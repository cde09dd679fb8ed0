import assert from 'node:assert/strict';
import { createProject, onlyObject } from '../../support/project';
import { column, Controller, DAY } from './fixture';

async function cleanedAppend() {
  const project = await createProject(`create table t (id int, ts int, op text, v text, extra bool default true);
    insert into t values (1, 1, 'I', 'a'), (2, 2, 'I', 'b'), (2, 2, 'I', 'b')`);
  const shop = { timestampField: 'ts', changeField: 'op', cleanupStaging: true, stagingRetention: '1d' };
  const replications = { shop: { ...shop, tables: { t: { candidateKey: ['id'] } } } };
  project.catalog({ t: { mergeStrategy: 'append' } }, {}, { replications });
  await project.load();
  const controller = new Controller(project);
  await controller.at(0);
  await controller.at(DAY);
  assert.equal(await column(project, 'select count(*) from shop.t'), '0');
  return project;
}

describe('clean-up of a table that an append load fills', () => {
  it('is not undone by a load, which still brings late and tied records', async () => {
    const project = await cleanedAppend();
    const { inserted, warnings } = await project.load();
    assert.deepEqual({ inserted, warnings }, { inserted: 0, warnings: [] });
    assert.equal((await project.load('--full')).inserted, 0);
    await project.source.query(`insert into t values (3, 0, 'I', 'late'), (1, 1, 'I', 'tied')`);
    await project.load();
    assert.equal(await column(project, 'select v from shop.t order by v'), 'late,tied');
  });

  it('is not undone by changes of fields', async () => {
    const project = await cleanedAppend();
    for (const change of [
      `add w text default 'x'`,
      'rename v to a',
      'drop w',
      'rename id to k',
      'alter k type numeric(9,2)',
    ]) {
      await project.source.query(`alter table t ${change}`);
      if (change.includes('type')) await project.target.query('drop view shop.t_view, shop.t_stream');
      assert.equal((await project.load()).inserted, 0, change);
    }
    assert.equal((await project.load()).inserted, 0);
  });

  it('lets a load widen a column, which the next merge follows', async () => {
    const project = await cleanedAppend();
    await project.source.query(`alter table t alter id type bigint; insert into t values (5000000000, 3, 'I', 'c')`);
    await project.load();
    await project.json('merge');
    assert.equal(await column(project, 'select id from shop.t_merge order by id'), '1,2,5000000000');
  });

  it('hides no new record that comes with a change of fields', async () => {
    const project = await cleanedAppend();
    await project.source.query(
      `alter table t add w text; insert into t values (1, 1, 'I', 'tied'), (3, 0, 'I', 'late')`,
    );
    assert.equal((await project.load()).inserted, 2);
    assert.equal(await column(project, 'select v from shop.t order by v'), 'late,tied');
  });

  for (const change of ['add w text', 'rename v to a', 'alter v type varchar(9)', 'drop extra']) {
    it(`hides no record that ties with one that has left the source, after "${change}"`, async () => {
      const project = await cleanedAppend();
      await project.source.query(`update t set v = 'tied' where id = 1; alter table t ${change}`);
      assert.equal((await project.load()).inserted, 1);
      assert.equal(await column(project, 'select id from shop.t'), '1');
      assert.equal((await project.load()).inserted, 0);
    });
  }

  it('is not undone by a type that spells its values differently', async () => {
    const project = await cleanedAppend();
    await project.source.query('alter table t alter extra drop default, alter extra type int using extra::int');
    await project.target.query('drop view shop.t_view, shop.t_stream');
    assert.equal((await project.load()).inserted, 0);
  });

  it('brings both records where a note without digests cannot tell which is new', async () => {
    const project = await cleanedAppend();
    await project.target.query(`update _tidemark.cleaned_rows set digests = default`);
    await project.source.query(`alter table t add w text; insert into t values (1, 1, 'I', 'tied')`);
    await project.load();
    assert.equal(await column(project, 'select v from shop.t order by v'), 'a,tied');
  });

  it('leaves verify to miss only what was never loaded', async () => {
    const project = await cleanedAppend();
    assert.match(onlyObject(await project.json('verify')).warnings.join(), /3 rows .* clean-up/);
    await project.source.query(`insert into t values (3, 0, 'I', 'late')`);
    assert.match((await project.run('verify', '--json')).stdout, /"missing": 1,/);
  });
});
