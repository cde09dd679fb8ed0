import assert from 'node:assert/strict';
import { changes, createProject, objectNamed } from '../../support/project';
import { columnsOf, loaded, projectWith, TWO_ROWS } from '../load/tables';

const STRATEGIES = {
  full: {},
  'keyless full': {},
  incremental: { mergeStrategy: 'incremental', watermark: 'at' },
  fullDedupe: { mergeStrategy: 'fullDedupe', watermark: 'at' },
  direct: { mergeStrategy: 'direct', watermark: 'at' },
  append: { mergeStrategy: 'append', watermark: 'at' },
};

describe('a load after the structure changed', () => {
  for (const [strategy, settings] of Object.entries(STRATEGIES)) {
    it(`adds, renames, widens, keeps and purges columns under ${strategy}`, async () => {
      const project = await projectWith(
        `create table t (id int ${strategy === 'keyless full' ? '' : 'primary key'}, v text, price int, old text, card text, at timestamptz);
         insert into t values (1, 'a', 5, 'x', 'c1', '2024-01-01'), (2, 'b', 6, 'y', 'c2', '2024-01-02')`,
        settings,
      );
      await project.load();
      await project.source.query(
        `alter table t add tier text default 'basic', alter price type numeric(8,2), drop old;
         alter table t rename v to label; insert into t values (3, 'c', 5.75, 'c3', '2024-01-03', 'gold')`,
      );
      project.catalog({ t: { ...settings, fields: { card: false } } });
      await project.load();
      const tier = strategy === 'append' ? null : 'basic';
      const expected = [
        ['1', 'a', '5.00', tier, 'x', 'c1'],
        ['2', 'b', '6.00', tier, 'y', 'c2'],
        ['3', 'c', '5.75', 'gold', null, null],
      ];
      assert.deepEqual(await project.rows('t', 'id, label, price, tier, old, card'), expected);

      const purge = await project.load('--purge-disabled', '--yes', '--full');
      if (strategy !== 'keyless full') assert.deepEqual(changes(purge), {});
      assert.ok(!(await columnsOf(project)).includes('card'));
      assert.deepEqual(
        await project.rows('t', 'id, label, price, tier, old'),
        expected.map((row) => row.slice(0, -1)),
      );
    });
  }

  it('pairs the twin rows of a keyless table one to one, and stops before a changed row loses its values', async () => {
    const project = await projectWith(
      `create table t (id int, v text); insert into t values (1, 'a'), (1, 'b'), (2, 'c')`,
    );
    await project.load();
    await project.source.query('alter table t drop v; update t set id = 3 where id = 2; insert into t values (1)');
    assert.match(await project.loadError(), /would lose its values in "v".*candidateKey.*--allow-deletes/);
    assert.match((await project.load('--allow-deletes')).warnings.join(), /1 of the replaced rows .* "v"/);
    assert.equal(await loaded(project), '1:a 1:b 1: 3:');
  });

  it('names a view in the way of purging, and purges nothing unconfirmed', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    await project.target.query('create view report as select id, v from shop.t');
    project.catalog({ t: { fields: { v: false } } });
    assert.match(await project.loadError('--purge-disabled', '--yes'), /"v".*view uses it: public.report/);
    await project.target.query('drop view report');
    assert.match(await project.loadError('--purge-disabled'), /"v"\..*add --yes/);
    assert.match((await project.load('--purge-disabled', '--dry-run')).statements.join(), /drop column "v"/);
    assert.equal(await loaded(project), '1:a 2:b');
  });

  it('holds only what drifted, new and removed objects included, until it is extracted', async () => {
    const project = await createProject(`${TWO_ROWS} create table calm (n int); create table old (m int)`);
    project.catalog({ '*': {} }, { drift: 'hold' });
    await project.json('load');
    await project.source.query(
      `alter table t add tier text; create table fresh (k int); drop table old;
       insert into calm select generate_series(1, 500); analyze calm;
       comment on table calm is 'quiet'; comment on column calm.n is 'a number'`,
    );
    const run = await project.failedRun();
    assert.match(objectNamed(run, 't').error, /tier .* was added.*tidemark extract shop/);
    assert.match(objectNamed(run, 'fresh').error, /was added/);
    assert.match(objectNamed(run, 'old').error, /was removed/);
    assert.equal(objectNamed(run, 'calm').inserted, 500);

    await project.json('extract');
    assert.equal((await project.json('load')).objects.length, 3);
    assert.deepEqual(await project.rows('old', 'm'), []);
    const { diagnostics } = await project.json('check');
    assert.match(diagnostics.map(({ message }) => message).join(), /public\.old was removed/);
    await project.json('extract');
    assert.deepEqual((await project.json('check')).diagnostics, []);
  });
});
