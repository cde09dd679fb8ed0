import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { onlyObject, type Project } from '../../support/project';
import { until } from '../../support/until';
import { AWKWARD_TABLE } from '../load/awkward-values';
import { INCREMENTAL, loaded, projectWith, T, TWO_ROWS } from '../load/tables';

async function agreed(project: Project, ...args: string[]) {
  return onlyObject(await project.json('verify', ...args));
}

async function failed(project: Project, ...args: string[]) {
  const result = await project.run('verify', ...args, '--json');
  assert.equal(result.code, 1, result.stdout + result.stderr);
  const report = onlyObject(jsonOf<RunReport>(result));
  assert.equal(report.status, 'failed');
  return { ...report, error: report.error ?? '', differences: report.comparison?.differences };
}

describe('verify', () => {
  it('agrees on awkward values, then names the key and fields that were changed, and only records its run', async () => {
    const project = await projectWith(AWKWARD_TABLE);
    await project.load();
    const counts = { sourceRows: 7, targetRows: 7, missing: 0, extra: 0, different: 0 };
    assert.deepEqual((await agreed(project)).comparison, { ...counts, differences: [] });
    await project.target.query(`update shop.t set raw = '[1.00]', exact = 0.0 where id = 2`);
    const { error, differences } = await failed(project);
    assert.deepEqual(differences, [{ kind: 'different', key: '(id) = (2)', fields: ['raw', 'exact'] }]);
    assert.match(error, /\(id\) = \(2\) in "raw", "exact"/);
    assert.match((await project.run('verify')).stdout, /different +\(id\) = \(2\) in raw, exact/);
    const { runs } = await project.json('runs');
    assert.deepEqual(
      runs.map(({ kind, status }) => `${kind} ${status}`),
      ['verify failed', 'verify failed', 'verify succeeded', 'load succeeded'],
    );
  });

  it('creates no embedded database, and finds a changed cell in one', async () => {
    const project = await projectWith(TWO_ROWS);
    project.catalog({ t: {} }, {}, { target: undefined });
    assert.match((await failed(project)).error, /has not been loaded/);
    assert.deepEqual(project.files(), ['main.catalog.yaml']);
    await project.load();
    await project.json('query', 'update shop.t set v = null where id = 2');
    assert.deepEqual((await failed(project)).differences, [{ kind: 'different', key: '(id) = (2)', fields: ['v'] }]);
  });

  it('applies the filter, looks behind the watermark, and says how to remove extra keys', async () => {
    const project = await projectWith(TWO_ROWS);
    project.catalog({ t: { ...INCREMENTAL, where: 'id < $top' } }, {}, { parameters: { top: 0 } });
    await project.load('--param', 'top=9');
    await project.source.query(
      `delete from t where id = 1; insert into t values (3, 'c', '2020-01-01'), (9, 'x', null)`,
    );
    const { error, differences } = await failed(project, '--param', 'top=9');
    assert.deepEqual(differences, [
      { kind: 'extra', key: '(id) = (1)' },
      { kind: 'missing', key: '(id) = (3)' },
    ]);
    assert.match(error, /deletes only with "deletes".*load shop.public.t --full/);
    assert.equal(await loaded(project), '1:a 2:b');
  });

  it('counts every difference and lists the first hundred', async () => {
    const project = await projectWith(`${T} insert into t select generate_series(1, 300)`);
    await project.load();
    await project.target.query('delete from shop.t where id > 8');
    const { comparison, differences } = await failed(project);
    assert.deepEqual([comparison?.missing, differences?.length, differences?.[0]?.key], [292, 100, '(id) = (9)']);
  });

  it('matches NULL keys, and notices a key that the target holds twice', async () => {
    const project = await projectWith(`create table t (id int, v text); insert into t values (null, 'a'), (1, 'b')`, {
      candidateKey: 'id',
    });
    await project.load();
    await project.target.query(`update shop.t set v = '' where id is null; create table shop.copy as table shop.t;
      drop table shop.t; alter table shop.copy rename to t; insert into shop.t select * from shop.t where id = 1`);
    const { error, differences } = await failed(project);
    assert.deepEqual(differences, [{ kind: 'different', key: '(id) = (NULL)', fields: ['v'] }]);
    assert.match(error, /\(id\) = \(1\) more than once/);
  });

  it('counts the copies of each row where there is no key', async () => {
    const project = await projectWith(`create table t (v json); insert into t values ('1'), ('1'), ('2')`);
    await project.load();
    await project.source.query(`delete from t; insert into t values ('1'), ('2'), ('2')`);
    assert.deepEqual((await failed(project)).differences, [
      { kind: 'extra', key: '(v) = (1)' },
      { kind: 'missing', key: '(v) = (2)' },
    ]);
  });

  it("takes append's history and later columns for no difference, but finds an altered row", async () => {
    const project = await projectWith(`create table t (id int, v text); insert into t values (1, 'a'), (2, 'b')`, {
      mergeStrategy: 'append',
      loadStrategy: 'full',
    });
    await project.load();
    await project.source.query(`alter table t add n int default 5; update t set v = 'B' where id = 2`);
    await project.load();
    assert.match((await agreed(project)).warnings.join(), /1 row is only in the target, as history/);
    await project.target.query(`update shop.t set n = null where v = 'B'`);
    await project.source.query(`insert into t values (3, 'c')`);
    assert.deepEqual((await failed(project)).differences, [
      { kind: 'different', key: '(id, v, n) = (2, B, 5)', fields: ['n'] },
      { kind: 'missing', key: '(id, v, n) = (3, c, 5)' },
    ]);
  });

  it('compares across types, passes over a kept column, and names one that is not there yet', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    await project.target.query('alter table shop.t alter at type text');
    await project.source.query('alter table t alter id type bigint, drop v');
    await agreed(project);
    await project.source.query('alter table t add note text');
    const { error, differences } = await failed(project);
    assert.deepEqual(differences, []);
    assert.match(error, /lacks the column "note"/);
  });

  it('reports a rejected row without storing it or counting its key', async () => {
    const project = await projectWith(`${T} insert into t values (1, '1'), (2, '2')`, {
      fields: { v: { type: 'integer' } },
    });
    await project.load();
    await project.source.query(`update t set v = 'two' where id = 2`);
    assert.match((await failed(project)).error ?? '', /1 row is rejected.*rejectionThreshold \(0\)/);
    project.catalog({ t: { rejectionThreshold: 1, fields: { v: { type: 'integer' } } } });
    const { rejected, read, warnings } = await agreed(project);
    assert.deepEqual({ rejected, read }, { rejected: 1, read: 2 });
    assert.match(warnings.join(), /\(id\) = \(2\)/);
    assert.match((await project.run('verify')).stdout, /different +rejected/);
    assert.equal((await project.json('rejects')).total, 0);
  });

  it('waits for a load of the same table', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    await project.source.query(`update t set v = 'new'`);
    const blocker = await project.target.session();
    await blocker.query('begin; lock table shop.t in share mode');
    const waiting = (count: number) => async () =>
      (
        await project.target.query(
          `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
        )
      ).length === count;
    const load = project.load();
    await until('the load to block', waiting(1));
    const verification = agreed(project);
    await until('verify to wait', waiting(2));
    await blocker.query('rollback');
    assert.deepEqual([(await load).updated, (await verification).comparison?.different], [2, 0]);
  });

  it('answers as a failed run when it cannot start', async () => {
    const project = await projectWith(TWO_ROWS);
    const { kind, status, objects } = jsonOf<RunReport>(await project.run('verify', 'nowhere', '--json'));
    assert.deepEqual({ kind, status, objects }, { kind: 'verify', status: 'failed', objects: [] });
  });
});
