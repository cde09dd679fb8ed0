import assert from 'node:assert/strict';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import { changes, createProject, onlyObject } from '../../support/project';

const ORDERS = `create table t (id int primary key, v text, "Total" numeric, at timestamptz not null default '2024-01-01');
  insert into t select n, 'v' || n, n from generate_series(1, 20) n`;

async function checked(checks: object[], settings = {}) {
  const project = await createProject(ORDERS);
  project.catalog({ t: { checks, ...settings } });
  return project;
}

describe('checks', () => {
  it('roll back the rows and the watermark, and name the count and the first keys', async () => {
    const project = await checked([{ notNull: ['v'] }], { mergeStrategy: 'incremental', watermark: 'at' });
    await project.load();
    const before = [await project.rows(), await project.json('watermark', 'shop.t')];
    await project.source.query(`update t set v = case when id > 8 then 'new' end, at = '2024-02-01' where id > 1`);
    const report = onlyObject(await project.failedRun());
    assert.deepEqual(report.checks, [
      { check: 'notNull: v', severity: 'error', rows: 7, keys: [2, 3, 4, 5, 6].map((id) => `(id) = (${id})`) },
    ]);
    assert.match(report.error ?? '', /`notNull: v` fails for 7 rows\. Nothing was loaded\..*\(id\) = \(2\)/);
    assert.deepEqual([await project.rows(), await project.json('watermark', 'shop.t')], before);
    await project.source.query(`update t set v = 'fixed' where v is null`);
    assert.deepEqual(changes(await project.load()), { updated: 19 });
  });

  it('show a reader no bad row at any moment', async () => {
    const project = await checked([{ condition: 'total >= 0 and public.gate()' }]);
    await project.target.query(GATE_FUNCTION);
    await project.load();
    await project.source.query('update t set "Total" = -1 where id > 10');
    const gate = await Gate.close(project.target);
    let isDone = false;
    const load = project.start('load').done.finally(() => (isDone = true));
    const bad = () =>
      project.target.value('select count(*) filter (where "Total" < 0) || $$/$$ || count(*) from shop.t');
    // The rows are written by now, and are being checked.
    await gate.reached();
    const seen = new Set([await bad()]);
    await gate.open();
    while (!isDone) seen.add(await bad());
    assert.deepEqual([(await load).code, ...seen.add(await bad())], [1, '0/20']);
  });

  it('leave no table after a first load that fails, and fail a dry run too', async () => {
    const project = await checked([{ minRows: 21 }]);
    assert.match(await project.loadError('--dry-run'), /`minRows: 21` fails with 20 rows/);
    await project.loadError();
    assert.equal(await project.target.value(`select to_regclass('shop.t')`), null);
  });

  it('fail a condition on false and not on NULL, and only warn where told to', async () => {
    const project = await checked([{ condition: 't.total >= $least', severity: 'warning' }]);
    await project.source.query('update t set "Total" = null where id = 20');
    const { checks, warnings, inserted } = await project.load('--param', 'least=3');
    assert.deepEqual([inserted, checks?.[0]?.rows], [20, 2]);
    assert.match(warnings.join(), /fails for 2 rows/);
    assert.equal((await project.load('--param', 'least=3')).checks?.[0]?.rows, 2, 'also when nothing was written');
    assert.equal((await project.load('--param', 'least=1')).checks, undefined);
  });

  for (const settings of [
    {},
    { mergeStrategy: 'history' },
    { mergeStrategy: 'append', watermark: 'at' },
    { deletes: 'soft' },
  ]) {
    it(`find a new row that repeats an old one's value, under ${JSON.stringify(settings)}`, async () => {
      const project = await checked([{ unique: ['v'] }, { condition: 'total > 0' }], settings);
      await project.load();
      await project.source.query(`insert into t values (21, null, 1, '2024-02-01'), (22, null, 1, '2024-02-01')`);
      await project.load();
      await project.source.query(`insert into t values (23, 'v3', 0, '2024-03-01')`);
      assert.deepEqual(
        onlyObject(await project.failedRun()).checks?.map(({ rows, keys }) => [rows, ...keys]),
        [
          [2, '(v) = (v3)'],
          [1, '(id) = (23)'],
        ],
      );
    });
  }

  for (const settings of [{ mergeStrategy: 'history' }, { deletes: 'soft' }]) {
    it(`look only at the present rows, under ${JSON.stringify(settings)}`, async () => {
      const project = await checked([{ unique: 'v' }, { minRows: 20 }], settings);
      await project.load();
      await project.source.query(
        `delete from t where id = 1; insert into t values (21, 'v1', 1); update t set "Total" = 9 where id = 2`,
      );
      await project.load();
      await project.source.query('delete from t where id = 3');
      assert.match(await project.loadError(), /fails with 19 rows/);
    });
  }

  it('try a new check on the rows that are stored already', async () => {
    const project = await checked([], { mergeStrategy: 'incremental', watermark: 'at' });
    await project.load();
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at', checks: [{ condition: 'id < 20' }] } });
    assert.match(await project.loadError(), /\(id\) = \(20\)/);
  });

  it('try one that the table has passed on the written rows alone', async () => {
    const project = await checked([{ condition: 'total > 0' }], { mergeStrategy: 'append', watermark: 'at' });
    await project.source.query(`update t set at = '2023-01-01' where id = 5`);
    await project.load();
    await project.target.query('update shop.t set "Total" = 0 where id = 5');
    await project.source.query(`insert into t values (21, 'x', 1, '2024-02-01')`);
    assert.equal((await project.load()).inserted, 1);
    assert.match(await project.loadError('--full'), /\(id\) = \(5\)/);
  });

  it("try one with a user's function on all rows, since that can be defined anew", async () => {
    const project = await checked([{ condition: 'public.ok(id)' }]);
    const define = (least: number) =>
      project.target.query(
        `create or replace function ok(int) returns boolean immutable language sql as 'select $1 >= ${least}'`,
      );
    await define(1);
    await project.load();
    await define(2);
    assert.match(await project.loadError(), /\(id\) = \(1\)/);
  });

  it('try one that depends on another table on all rows, each time', async () => {
    const project = await checked([{ condition: 'id not in (select id from banned)' }]);
    await project.target.query('create table public.banned (id int)');
    await project.load();
    await project.target.query('insert into banned values (4)');
    assert.match(await project.loadError(), /\(id\) = \(4\)/);
  });

  it('fail the load when one cannot be run', async () => {
    const project = await checked([{ condition: 'v > 1' }]);
    assert.match(await project.loadError(), /A check can't be run, so nothing was loaded.*operator does not exist/);
  });

  it('add up over defaults and entries, where a later minRows replaces the earlier', async () => {
    const project = await createProject(`${ORDERS}; update t set v = null where id = 1`);
    const defaults = { checks: [{ notNull: 'v' }, { minRows: 1000 }] };
    project.catalog({ t: { checks: [{ minRows: 5 }, { condition: 'id > 1' }] } }, { defaults });
    assert.deepEqual(
      onlyObject(await project.failedRun()).checks?.map(({ check }) => check),
      ['notNull: v', 'condition: id > 1'],
    );
    project.catalog({ t: { checks: [] } }, { defaults });
    assert.equal((await project.load()).inserted, 20);
  });
});

describe('readers', () => {
  it('may read the tables of the schema, later ones too, until they leave the list', async () => {
    const project = await createProject(`${ORDERS}; create table u (id int primary key)`);
    const { user } = await project.server.createLogin();
    const may = (table: string) =>
      project.target.value(
        `select has_schema_privilege($1, 'shop', 'usage') and has_table_privilege($1, $2, 'select')`,
        [user, `shop.${table}`],
      );
    project.catalog({ t: {} });
    await project.load();
    assert.equal(await may('t'), 'f');
    project.catalog({ t: {}, u: { mergeStrategy: 'history' } }, { readers: [user] });
    await project.json('load');
    assert.deepEqual([await may('t'), await may('u'), await may('u_current')], ['t', 't', 't']);
    assert.equal(await project.target.value(`select has_table_privilege($1, 'shop.t', 'insert')`, [user]), 'f');
    project.catalog({ t: {} }, { readers: [] });
    await project.load();
    await project.target.query('create table shop.later ()');
    assert.equal(
      await project.target.value(
        `select bool_or(has_table_privilege($1, oid, 'select')) from pg_class where relnamespace = 'shop'::regnamespace`,
        [user],
      ),
      'f',
    );
  });

  it('fail the source when a role does not exist', async () => {
    const project = await createProject(ORDERS);
    project.catalog({ t: {} }, { readers: ['no "one"'] });
    assert.match(await project.loadError(), /The target has no role no "one"\. Create it/);
  });
});
