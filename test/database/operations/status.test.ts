import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { StatusReport } from '../../../server/src/protocol/operations';
import { jsonOf } from '../../support/cli';
import { disconnected, Gate } from '../../support/gate';
import { createProject, type Project } from '../../support/project';
import { underWay, withBatches } from '../batch/fixture';
import { controlled } from '../schedule/fixture';

const TABLES = `create table a (id int primary key, at date); insert into a values (1, '2024-01-01'), (2, '2024-01-02'); create table b (id int primary key)`;

async function states(project: Project, ...selectors: string[]) {
  const result = await project.run('status', ...selectors, '--json');
  const { objects } = jsonOf<StatusReport>(result);
  assert.equal(result.code, objects.every(({ state }) => state === 'ok') ? 0 : 1);
  return objects.map(({ name, state }) => `${name.replace('shop.public.', '')} ${state}`).join(', ');
}

function later(project: Project, minutes: number) {
  project.clock = { now: () => new Date(Date.now() + minutes * 60_000), sleep: () => Promise.resolve() };
}

const age = (project: Project, days: number) =>
  project.target
    .query(`update _tidemark.runs set started_at = started_at - interval '${days} days', finished_at = finished_at - interval '${days} days';
    update _tidemark.rejects set rejected_at = rejected_at - interval '${days} days'`);

describe('status', () => {
  it('follows an object from never through ok, stale and failed, with the target alone', async () => {
    const project = await createProject(TABLES);
    project.catalog({ a: { freshness: '2h' }, b: {} });
    assert.equal(await states(project), 'shop never');
    assert.deepEqual(await project.targetSchemas(), []);
    await project.load('shop.a');
    assert.equal(await states(project), 'a ok, b never');
    await project.json('load');
    const { SHOP_URL } = project.env;
    delete project.env.SHOP_URL;
    const [a] = (await project.json('status')).objects;
    assert.deepEqual([a?.rows, a?.error, Date.now() - Date.parse(a?.lastSuccess ?? '') < 60_000], [2, null, true]);
    later(project, 121);
    assert.equal(await states(project), 'a stale, b ok');
    assert.equal(await states(project, 'shop.b'), 'b ok');
    await project.failedRun('shop.b');
    assert.equal(await states(project), 'a stale, b failed', 'a source that is down fails what was asked of it');
    assert.match(
      (await project.run('status')).stdout,
      /shop\.public\.b: The variable SHOP_URL is not set[^]*1 stale, 1 failed\./,
    );
    project.env.SHOP_URL = SHOP_URL;
    project.clock = undefined;
    await project.json('load');
    assert.equal(await states(project), 'a ok, b ok');
    assert.match((await project.run('status', 'shop.c')).stderr, /matches no enabled object/);
  });

  it('is not ok for a table that is gone, or that was never loaded under its new name', async () => {
    const project = await createProject(TABLES);
    project.catalog({ a: {}, b: {} });
    await project.json('load');
    await project.target.query('drop table shop.b');
    project.catalog({ a: { table: 'a2' }, b: {} });
    assert.equal(await states(project), 'a never, b failed');
    assert.match((await project.json('prune', '--yes')).leftovers[0]?.reason ?? '', /Load it first/);
    assert.equal((await project.rows('a', 'id')).length, 2);
  });

  it('takes neither a dry run nor a backfill for a success', async () => {
    const project = await createProject(TABLES);
    project.catalog({ a: { mergeStrategy: 'incremental', watermark: 'at' } });
    await project.json('extract');
    await project.load('--dry-run');
    await project.load('--from', '2024-01-02');
    assert.equal(await states(project), 'a never');
  });

  it('has a table that a glob took before the metadata file did', async () => {
    const project = await createProject(TABLES);
    project.catalog({ '*': {}, 'c*': { freshness: '1h' } });
    await project.json('load');
    await project.source.query('create table c (id int)');
    await project.json('load');
    later(project, 61);
    assert.equal(await states(project), 'a ok, b ok, c stale');
    assert.deepEqual((await project.json('prune')).leftovers, []);
    rmSync(join(project.folder, 'metadata'), { recursive: true });
    assert.equal((await states(project)).split(', ').sort().join(), 'a ok,b ok,c stale');
  });

  it('calls a batch stale for a missed slot, and failed with its objects once its process is killed', async () => {
    const project = await withBatches({
      hourly: { schedule: '0 * * * *', steps: [{ load: 'shop.a' }] },
      long: { steps: [{ load: 'shop.slow' }] },
    });
    await project.json('batch', 'run', 'hourly');
    assert.equal(await states(project, 'hourly', 'long'), 'hourly ok, long never');
    later(project, 62);
    assert.equal(await states(project, 'hourly'), 'hourly stale');
    const gate = await Gate.close(project.source);
    const running = project.start('batch', 'run', 'long');
    await underWay(project, 'load');
    assert.equal(await states(project, 'long', 'shop.slow'), 'long never, slow never');
    running.kill('SIGKILL');
    await gate.open();
    await disconnected(project.target);
    assert.equal(await states(project, 'long', 'shop.slow'), 'long failed, slow failed');
    assert.equal((await project.json('runs', '--status', 'failed')).runs.length, 2);
    await project.json('batch', 'run', 'long');
    assert.equal(await states(project, 'long', 'shop.slow'), 'long ok, slow ok');
  });

  it('calls a replicated table stale only while records wait', async () => {
    const { project, stage } = await controlled({ freshness: '1h' });
    assert.equal(await states(project, 'sap'), 'sap.t never');
    await project.json('merge');
    later(project, 61);
    assert.equal((await project.json('status', 'sap')).objects[0]?.rows, 2);
    await stage(`(3, 3, 'I', 'c')`);
    assert.equal(await states(project, 'sap.t'), 'sap.t stale');
  });
});

describe('runs', () => {
  it('filters by object, status, time and number, and fits the terminal', async () => {
    const project = await withBatches({ night: { steps: [{ load: 'shop.days' }] } });
    await project.load('shop.a');
    await age(project, 3);
    await project.failedRun('shop.broken');
    await project.load('shop.a');
    await project.json('batch', 'run', 'night');
    const listed = async (...args: string[]) =>
      (await project.json('runs', ...args)).runs
        .map(({ objects }) => objects[0]?.name.replace('shop.public.', ''))
        .join();
    assert.equal(await listed('--object', 'shop.a'), 'a,a');
    assert.equal(await listed('--object', 'shop.a', '--since', '2d'), 'a');
    assert.equal(await listed('--object', 'night'), '1. load shop.days');
    assert.equal(await listed('--status', 'failed', '--since', '2020-01-01'), 'broken');
    assert.equal(await listed('--limit', '1'), 'days');
    assert.equal((await project.run('runs', '--since', '31/01/2024')).code, 2);
    project.env.COLUMNS = '80';
    const { stdout } = await project.run('runs');
    assert.ok(stdout.split('\n').every((line) => line.length <= 80) && /failed/.test(stdout), stdout);
  });
});

describe('historyRetention', () => {
  it('removes old runs and rejects, and keeps the status and what a restart needs', async () => {
    const project = await createProject(
      `${TABLES}; create table r (id int primary key, v text); insert into r values (1, 'x')`,
    );
    const objects = { a: {}, b: {}, r: { rejectionThreshold: 1, fields: { v: { type: 'integer' } } } };
    const batches = { night: { steps: [{ load: 'shop.b' }, { sql: 'select 1 / n from public.divisor' }] } };
    await project.target.query('create table divisor as select 0 as n');
    project.catalog(objects, {}, { batches });
    await project.json('load');
    const { runId } = jsonOf<{ runId: string }>(await project.run('batch', 'run', 'night', '--json'));
    await age(project, 100);
    await project.load('shop.a');
    assert.equal((await project.json('runs')).runs.length, 5, 'unset, they stay');
    project.catalog(objects, {}, { batches, settings: { historyRetention: '90d' } });
    await project.load('shop.a');
    assert.deepEqual(
      (await project.json('runs')).runs.map(({ kind }) => kind),
      ['load', 'load', 'sql', 'load', 'batch'],
    );
    assert.equal((await project.json('rejects')).total, 0);
    assert.equal(await states(project), 'a ok, b ok, r ok, night failed');
    await project.target.query('update divisor set n = 1');
    const restarted = await project.json('batch', 'restart', runId);
    assert.deepEqual(
      restarted.objects.map(({ status }) => status),
      ['skipped', 'succeeded'],
    );
    await age(project, 100);
    await project.json('schedule', '--once');
    assert.deepEqual((await project.json('runs')).runs, []);
  });
});

describe('prune', () => {
  const tables = async (project: Project) =>
    project.target.value(
      `select string_agg(relname, ',' order by relname) from pg_class where relnamespace = 'shop'::regnamespace and relkind in ('r', 'v')`,
    );
  const outcome = async (project: Project, ...args: string[]) =>
    (await project.json('prune', ...args)).leftovers.map(({ table, status }) => `${table} ${status}`);

  it('lists, then removes, what left the catalog or changed its table, and keeps what is only disabled', async () => {
    const project = await createProject(
      `${TABLES}; create table c (id int primary key, v text); insert into c values (1, 'x'), (2, '2')`,
    );
    project.catalog({
      a: {},
      b: {},
      c: { mergeStrategy: 'history', rejectionThreshold: 1, fields: { v: { type: 'integer' } } },
    });
    await project.json('load');
    project.catalog({ a: { table: 'a2' }, b: { enabled: false } });
    await project.json('load');
    assert.deepEqual((await project.json('status')).leftovers, ['shop.public.a', 'shop.public.c']);
    assert.match(
      (await project.run('prune')).stdout,
      /shop\.public\.c: would remove the table shop\.c \(1 row\), 1 rejected row, the profile/,
    );
    assert.equal(await tables(project), 'a,a2,b,c,c_current');
    assert.deepEqual(await outcome(project, '--yes'), ['shop.a removed', 'shop.c removed']);
    assert.equal(await tables(project), 'a2,b');
    assert.deepEqual(
      await project.target.query('select (select count(*) from _tidemark.rejects), count(*) from _tidemark.profiles'),
      [['0', '2']],
    );
    assert.deepEqual(await outcome(project, '--yes'), []);
  });

  it('never removes a table that a view uses, or that it did not make', async () => {
    const project = await createProject(
      `${TABLES}; create table c (id int primary key); create table d (id int primary key); create table e (id int)`,
    );
    await project.target.query(
      'create schema shop; create table shop.c (id int); create table shop.d (id int); create table shop.mine as select 1',
    );
    project.catalog({ '*': {} });
    await project.json('load');
    await project.target.query(`create view public.report as select * from shop.a;
      create table shop.copy as table shop.b; drop table shop.b; alter table shop.copy rename to b;
      update _tidemark.tables set last_load = last_load - 'adopted' where target_table = 'd'`);
    project.catalog({ e: {} });
    const { leftovers } = await project.json('prune', '--yes');
    assert.match(leftovers[0]?.reason ?? '', /used by view public\.report/);
    assert.deepEqual(
      leftovers.slice(1).map(({ reason }) => /no load of Tidemark's made it/.test(reason ?? '')),
      [true, true, true],
    );
    assert.equal(await tables(project), 'a,b,c,d,e,mine');
    await project.target.query('drop view report');
    assert.deepEqual(await outcome(project, '--yes'), ['shop.a removed']);
  });

  it("leaves another catalog's tables alone, and refuses a catalog with a slip", async () => {
    const project = await createProject(TABLES);
    project.catalog({ a: {} });
    await project.load();
    project.write(
      'other/main.catalog.yaml',
      'connections: { crm: "${SHOP_URL}", lake: "${LAKE_URL}" }\ntarget: lake\nsources: { crm: { objects: { b: } } }',
    );
    await project.json('load', '-C', 'other');
    assert.deepEqual(await outcome(project, '--yes'), []);
    assert.deepEqual(await outcome(project, 'crm'), ['crm.b listed']);
    project.catalog({ aa: {} });
    assert.match((await project.run('prune', '--yes')).stderr, /unknown-object/);
    project.catalog({}, {}, { sources: { renamed: { connection: 'shop', schema: 'shop', objects: { a: {} } } } });
    assert.match((await project.run('prune', '--yes')).stderr, /"renamed" has no metadata file/);
    assert.equal(await tables(project), 'a');
  });
});
