import assert from 'node:assert/strict';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import { changes, createProject, objectNamed, onlyObject } from '../../support/project';
import { INCREMENTAL, loaded, projectWith, TWO_ROWS } from './tables';

describe('load options', () => {
  it('leaves nothing behind after a dry run of a first load', async () => {
    const project = await projectWith(TWO_ROWS);
    const report = await project.load('--dry-run');
    assert.deepEqual(changes(report), { inserted: 2 });
    assert.match(report.statements?.join('\n') ?? '', /create table/i);
    assert.deepEqual([await project.targetSchemas(), project.files()], [[], ['main.catalog.yaml']]);
  });

  it('shows in a dry run what the load then does', async () => {
    const project = await projectWith(`${TWO_ROWS} insert into t values (3, 'gone')`, {
      ...INCREMENTAL,
      loadStrategy: 'full',
    });
    await project.load();
    await project.source.query(
      `update t set v = 'edited' where id = 1; delete from t where id = 3; insert into t values (4, 'fresh', '2024-06-01')`,
    );
    const dry = await project.load('--dry-run');
    const shown = dry.preview?.map(({ change, row }) => `${change} ${(JSON.parse(row) as { v: string }).v}`).sort();
    assert.deepEqual(shown, ['delete gone', 'insert fresh', 'update edited']);
    assert.equal(await loaded(project), '1:a 2:b 3:gone');
    assert.equal((await project.json('runs')).runs.length, 1);
    assert.match((await project.json('watermark', 'shop.t')).newest ?? '', /^2024-01-02/);
    assert.deepEqual(changes(await project.load()), changes(dry));
  });

  it('loads as many objects at once as --jobs says', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const project = await createProject(
      GATE_FUNCTION + names.map((name) => `create view ${name} as select 1 id, gate() v;`).join(''),
    );
    project.catalog({ '*': {} });
    const gate = await Gate.close(project.source);
    const running = project.start('load', '--jobs', '3');
    assert.equal((await gate.reached(3)).length, 3);
    await gate.open();
    assert.equal((await running.done).code, 0);
    for (const name of names) assert.equal(await loaded(project, name), '1:t');
  });

  it('chooses objects by selector and by group, and never a disabled or unlisted one', async () => {
    const project = await createProject(
      ['log_a', 'log_tmp', 'orders', 'unlisted'].map((name) => `create table ${name} (id int);`).join(''),
    );
    project.catalog({ 'public.log_*': { loadGroup: 'logs' }, log_tmp: { enabled: false }, orders: { loadGroup: 2 } });
    const chosen = async (...args: string[]) =>
      (await project.json('load', ...args)).objects
        .filter(({ status }) => status === 'succeeded')
        .map(({ name }) => name)
        .sort();
    assert.deepEqual(await chosen('--group', '2'), ['shop.public.orders']);
    assert.deepEqual(await chosen('shop.log_*'), ['shop.public.log_a']);
    assert.deepEqual(await chosen('shop'), ['shop.public.log_a', 'shop.public.orders']);
    const mistyped = await project.run('load', 'shop.ordres');
    assert.notEqual(mistyped.code, 0);
    assert.match(mistyped.stdout + mistyped.stderr, /ordres/);
  });

  it('fails a selected object that has left the source, and loads the others', async () => {
    const project = await createProject(`${TWO_ROWS} create table gone (id int);`);
    project.catalog({ '*': null }, { drift: 'hold' });
    await project.json('extract');
    await project.source.query('drop table gone');
    const run = await project.failedRun('shop.gone', 'shop.t');
    assert.match(objectNamed(run, 'gone').error ?? '', /no longer in the source/);
    assert.deepEqual([run.objects.length, changes(objectNamed(run, 't'))], [2, { inserted: 2 }]);
  });

  it('calls a parameter unused only when it has seen every filter', async () => {
    const project = await projectWith(TWO_ROWS);
    assert.match((await project.run('load', '--param', 'n=1')).stderr, /No filter/);
    project.catalog({ t: { where: 'id > $n', watermark: 'none' } });
    assert.match((await project.run('load', '--param', 'n=1')).stderr, /^(?!.*No filter).*unknown-field/s);
  });

  it('takes a parameter as a value, never as SQL', async () => {
    const project = await createProject(TWO_ROWS);
    project.catalog({ t: { where: 'v = $wanted' } }, {}, { parameters: { wanted: 'a' } });
    await project.source.query(`alter database ${project.source.name} set standard_conforming_strings = off`);
    for (const value of [`x' or '1'='1`, `\\' or true --`]) {
      await project.source.query('insert into t values (3, $1) on conflict (id) do update set v = $1', [value]);
      await project.load('--param', `wanted=${value}`);
      assert.deepEqual(await project.rows(), [['3', value]]);
    }
  });

  it('fills a list parameter, and writes nothing when a value is missing', async () => {
    const project = await projectWith(`${TWO_ROWS} insert into t values (3, 'c')`, { where: 'id in ($ids)' });
    const missing = await project.run('load');
    assert.equal(missing.code, 1);
    assert.match(missing.stdout + missing.stderr, /ids/);
    assert.equal(await project.target.value(`select to_regclass('shop.t')`), null);
    project.catalog({ t: { where: 'id in ($ids)' } }, {}, { parameters: { ids: [1, 3] } });
    await project.load();
    assert.equal(await loaded(project), '1:a 3:c');
  });

  it('lays .env.NAME over .env, and names the environment and target', async () => {
    const project = await projectWith(TWO_ROWS);
    delete project.env.SHOP_URL;
    delete project.env.LAKE_URL;
    project.write('.env', `SHOP_URL=${project.source.url}\nLAKE_URL=${project.source.url}_absent\n`);
    project.write('.env.staging', `LAKE_URL=${project.target.url}\n`);
    const run = await project.json('load', '--env', 'staging');
    assert.equal(run.environment, 'staging');
    assert.ok(
      run.target.includes(project.target.name) && !run.target.includes(project.target.login.password),
      run.target,
    );
    assert.equal(await loaded(project), '1:a 2:b');
    const mistyped = await project.run('load', '--env', 'stagign');
    assert.notEqual(mistyped.code, 0);
    assert.match(mistyped.stderr, /stagign/);
  });

  it("goes on past one object's failure or catalog error", async () => {
    const project = await createProject(`${TWO_ROWS} create view broken as select 1 / (id - 2) n from t;
      create view misspelt as table t; create view miskeyed as table t`);
    project.catalog({ broken: {}, misspelt: { where: 'vv = 1' }, miskeyed: { mergeStrategy: 'upsert' }, t: {} });
    const run = await project.failedRun('--jobs', '1');
    assert.equal(run.status, 'failed');
    assert.match(objectNamed(run, 'broken').error ?? '', /division by zero/);
    assert.match(objectNamed(run, 'misspelt').error ?? '', /vv/);
    assert.match(objectNamed(run, 'miskeyed').error ?? '', /upsert|mergeStrategy/);
    assert.equal(await loaded(project), '1:a 2:b');
  });
});

describe('runs and query', () => {
  it('records each run with its counts, newest first', async () => {
    const project = await projectWith(TWO_ROWS);
    assert.deepEqual([await project.json('runs'), await project.targetSchemas()], [{ runs: [] }, []]);
    const first = await project.json('load');
    await project.source.query('delete from t');
    const second = await project.failedRun();
    const { runs } = await project.json('runs');
    assert.deepEqual(
      runs.map(({ runId, status }) => [runId, status]),
      [
        [second.runId, 'failed'],
        [first.runId, 'succeeded'],
      ],
    );
    assert.deepEqual(
      runs.map((run) => changes(onlyObject(run))),
      [{}, { inserted: 2 }],
    );
    assert.equal(onlyObject(runs[0]!).error, onlyObject(second).error);
  });

  it('answers a query with exact values and lets none write', async () => {
    const project = await projectWith(TWO_ROWS);
    const answer = await project.json('query', `select 9007199254740993 n, null n, '' e`);
    assert.deepEqual(answer, { columns: ['n', 'n', 'e'], rows: [['9007199254740993', null, '']], rowCount: 1 });
    for (const sql of ['delete from t', 'commit; delete from t', 'set transaction read write; delete from t; commit']) {
      assert.equal((await project.run('query', '--connection', 'shop', sql)).code, 1, sql);
    }
    assert.equal(await project.source.value('select count(*) from t'), '2');
  });

  it('refuses state written by a newer version', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    await project.target.query('insert into _tidemark.migrations (version) values (9999)');
    await project.source.query(`update t set v = 'z'`);
    for (const command of ['load', 'runs']) {
      const { code, stdout, stderr } = await project.run(command);
      assert.equal(code, 1);
      assert.match(stdout + stderr, /newer/);
    }
    assert.equal(await loaded(project), '1:a 2:b');
  });
});
