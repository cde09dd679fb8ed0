import assert from 'node:assert/strict';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { onlyObject, type Project, type Settings } from '../../support/project';
import { INCREMENTAL, projectWith } from '../load/tables';

const ROWS = `create table t (id integer primary key, v text, n numeric, at timestamptz);
  insert into t select n * 10, repeat('v', 200) || n, 1.0, timestamptz '2024-01-01' + n * interval '1 second'
  from generate_series(-1000, 1999) n; analyze t`;

async function loadedOnce(settings: Settings = {}, sql = ROWS): Promise<Project> {
  const project = await projectWith(sql, settings);
  await project.load();
  return project;
}

async function verified(project: Project, ...args: string[]): Promise<Partial<ObjectReport>> {
  const report = onlyObject(jsonOf<RunReport>(await project.run('verify', ...args, '--json')));
  return { ...report, seconds: 0 };
}

/** Verifies in order, and again with a table that inherits from the copy, for which every row is staged. */
async function bothWays(project: Project, ...args: string[]) {
  const report = await verified(project, ...args);
  await project.target.query('create table shop.heir () inherits (shop.t)');
  assert.deepEqual(report, await verified(project, ...args));
  await project.target.query('drop table shop.heir');
  assert.ok(report.comparison, report.error ?? '');
  const { differences, ...counts } = report.comparison;
  return { differences, counts };
}

describe('verify in the order of the key', () => {
  const agreeing = { sourceRows: 3000, targetRows: 3000, missing: 0, extra: 0, different: 0 };
  const strategies: Record<string, Settings> = {
    mirror: {},
    'watermark with flagged rows': { ...INCREMENTAL, deletes: 'soft' },
    history: { mergeStrategy: 'history' },
  };

  for (const [name, settings] of Object.entries(strategies)) {
    it(`reports what staging every row does, for a ${name}`, async () => {
      const project = await loadedOnce(settings);
      await project.source.query(`delete from t where id = 500; insert into t (id) values (505);
        update t set v = 'loaded', at = '2025-01-01' where id = 600`);
      await project.load();
      assert.deepEqual((await bothWays(project)).counts, agreeing);
      await project.source.query(`insert into t (id) values (-2147483648), (5), (2147483647);
        delete from t where id in (-10000, 19990); update t set n = 1.00, at = '2026-01-01' where id = 10`);
      await project.target.query(`update shop.t set v = null where id = 19980; delete from shop.t where id = 20`);
      const { counts, differences } = await bothWays(project);
      assert.deepEqual(counts, { sourceRows: 3001, targetRows: 2999, missing: 4, extra: 2, different: 2 });
      assert.deepEqual(differences[3], { kind: 'different', key: '(id) = (10)', fields: ['n', 'at'] });
      assert.equal((await bothWays(project, '--settled')).counts.unsettled, 6);
    });
  }

  it('counts them all where more rows differ than are held at once', async () => {
    const project = await loadedOnce({}, ROWS.replace('200', '4000'));
    await project.target.query('update shop.t set n = 2 where id <> 0');
    const { counts, differences } = await bothWays(project);
    assert.deepEqual([counts, differences.length], [{ ...agreeing, different: 2999 }, 100]);
  });

  it("finds a row that the copy's index lacks", async () => {
    const project = await loadedOnce();
    const ready = (is: boolean): Promise<unknown> =>
      project.target.query(`update pg_index set indisready = ${is} where indrelid = 'shop.t'::regclass`);
    await ready(false);
    await project.target.query('insert into shop.t (id) values (15)');
    await ready(true);
    assert.deepEqual((await verified(project)).comparison?.differences, [{ kind: 'extra', key: '(id) = (15)' }]);
  });

  it("finds a history's row whose key is NULL", async () => {
    const project = await loadedOnce({ mergeStrategy: 'history' });
    await project.target.query('alter table shop.t alter id drop not null; update shop.t set id = null where id = 0');
    assert.deepEqual((await bothWays(project)).counts, { ...agreeing, missing: 1, extra: 1 });
  });
});
