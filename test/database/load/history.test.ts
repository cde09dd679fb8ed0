import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changes } from '../../support/project';
import { columnsOf, loaded, projectWith, TWO_ROWS } from './tables';

const HISTORY = { mergeStrategy: 'history' };

describe('a history', () => {
  it('makes no version for a column that is added, and shows it in the view', async () => {
    const project = await projectWith(TWO_ROWS, HISTORY);
    await project.load();
    await project.source.query(`alter table t add n int default 7; update t set v = 'x' where id = 2`);
    await project.json('extract');
    await project.load();
    assert.deepEqual((await project.rows('t', 'id, v, n')).map(String), ['1,a,7', '2,b,', '2,x,7']);
    assert.deepEqual((await project.rows('t_current', 'id, v, n')).map(String), ['1,a,7', '2,x,7']);

    await project.source.query('alter table t alter n type bigint; alter table t rename v to w');
    await project.json('extract');
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual((await project.rows('t_current', 'id, w')).map(String), ['1,a', '2,x']);
  });

  it('begins in place, and ends only with --yes', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    const since = await project.rows('t', 'id, _loaded_at');
    project.catalog({ t: HISTORY });
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual(await project.rows('t', 'id, _valid_from'), since);
    await project.source.query(`update t set v = 'x' where id = 2`);
    await project.load();

    project.catalog({ t: {} });
    assert.match(await project.loadError(), /would lose all versions.*--yes/);
    assert.match((await project.load('--dry-run')).warnings.join(), /1 earlier version/);
    assert.equal(await loaded(project), '1:a 2:b 2:x');
    await project.load('--yes');
    assert.equal(await loaded(project), '1:a 2:x');
    assert.deepEqual(await columnsOf(project), ['_loaded_at', 'at', 'id', 'v']);
    assert.equal(await project.target.value(`select to_regclass('shop.t_current')`), null);
  });

  it('is not made of an appended table', async () => {
    const project = await projectWith(TWO_ROWS, { mergeStrategy: 'append', watermark: 'at' });
    await project.load();
    project.catalog({ t: HISTORY });
    assert.match(await project.loadError(), /can't become a history.*another "table"/);
  });

  for (const settings of [HISTORY, { deletes: 'soft' }]) {
    it(`is published with only the rows that the source has, like ${JSON.stringify(settings)}`, async () => {
      const project = await projectWith(TWO_ROWS, { ...settings, fields: { at: false } });
      await project.load();
      await project.source.query(`delete from t where id = 1; update t set v = 'x'`);
      const dryRun = await project.load('--dry-run');
      assert.equal(await loaded(project), '1:a 2:b');
      assert.deepEqual([dryRun, await project.load()].map(changes), Array(2).fill({ updated: 1, deleted: 1 }));
      await project.json('publish', 'shop.t', '--to', 't.csv');
      assert.match(readFileSync(join(project.folder, 't.csv'), 'utf8'), /^id,v[^\n]*\n2,x[^\n]*\n$/);
    });

    it(`needs a key, like ${JSON.stringify(settings)}`, async () => {
      const project = await projectWith('create table t (v text)', settings);
      const { code, stdout, stderr } = await project.run('load');
      assert.deepEqual([code, /missing-key/.test(stdout + stderr)], [1, true]);
      assert.ok(!(await project.targetSchemas()).includes('shop'));
    });
  }

  it('keeps the recorded value of a field that comes back with another', async () => {
    const project = await projectWith(TWO_ROWS, HISTORY);
    await project.load();
    project.catalog({ t: { ...HISTORY, fields: { v: false } } });
    await project.source.query(`update t set v = 'new' where id = 1`);
    await project.load();
    project.catalog({ t: HISTORY });
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    assert.equal(await loaded(project), '1:a 1:new 2:b');
  });

  it('makes no version for a column that first arrives in a backfill, and one for a later change', async () => {
    const project = await projectWith(TWO_ROWS, { ...HISTORY, watermark: 'at' });
    await project.load();
    await project.source.query('alter table t add n int default 7');
    await project.json('extract');
    await project.load('shop.t', '--to', '2024-01-02');
    await project.source.query('update t set n = 8 where id = 1');
    await project.load();
    assert.deepEqual((await project.rows('t', 'id, n')).map(String), ['1,7', '1,8', '2,7']);
  });

  it('is not ended by a backfill', async () => {
    const project = await projectWith(TWO_ROWS, HISTORY);
    await project.load();
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at' } });
    assert.match(await project.loadError('shop.t', '--to', '2024-01-02', '--yes'), /without a range first/);
  });
});

describe('the column _deleted_at', () => {
  it('is given to soft deletes only after the values of the source have moved aside', async () => {
    const project = await projectWith(`${TWO_ROWS}; alter table t add _deleted_at timestamptz default now()`);
    await project.load();
    project.catalog({ t: { deletes: 'soft', fields: { _deleted_at: false } } });
    await project.load();
    assert.deepEqual(await project.target.query('select count(_deleted_at), count(_deleted_at_) from shop.t'), [
      ['0', '2'],
    ]);
  });

  it('is cleared for a returning key as the only other leaves, with no brake', async () => {
    const project = await projectWith(TWO_ROWS, { deletes: 'soft' });
    await project.load();
    await project.source.query('delete from t where id = 1');
    await project.load();
    await project.source.query('update t set id = 1');
    assert.deepEqual(changes(await project.load()), { updated: 1, deleted: 1 });
  });

  it('keeps its meaning while rows are flagged', async () => {
    const project = await projectWith(TWO_ROWS, { deletes: 'soft' });
    await project.load();
    await project.source.query('delete from t where id = 1');
    await project.load();
    project.catalog({ t: { mergeStrategy: 'append', watermark: 'at' } });
    assert.match(await project.loadError(), /soft-deleted rows.*"append"/);
    await project.source.query('alter table t add _deleted_at timestamptz');
    project.catalog({ t: { deletes: 'ignore' } });
    assert.match(await project.loadError(), /soft-deleted rows.*the source now has/);
    project.catalog({ t: { deletes: 'hard' } });
    await project.load();
    assert.equal(await loaded(project), '2:b');
  });
});
