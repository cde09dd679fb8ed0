import assert from 'node:assert/strict';
import { changes, createProject, objectNamed } from '../../support/project';
import { columnsOf, INCREMENTAL, loaded, projectWith, T, TWO_ROWS } from './tables';

describe('loading in place', () => {
  it('does not write an unchanged row', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    const version = 'select ctid, xmin, _loaded_at from shop.t where id = 1';
    const before = await project.target.query(version);
    await project.source.query(`update t set v = 'B' where id = 2`);
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    assert.deepEqual(await project.target.query(version), before);
    assert.equal(await project.target.value('select count(distinct _loaded_at) from shop.t'), '2');
  });

  for (const [title, table] of [
    ['a keyed', TWO_ROWS],
    ['a keyless', TWO_ROWS.replace('primary key', '')],
  ] as const) {
    it(`keeps the views, grants, indexes and open readers of ${title} table`, async () => {
      const project = await projectWith(table);
      await project.load();
      const { user } = await project.server.createLogin();
      await project.target.query(`create view report as select v from shop.t; grant select on shop.t to ${user};
        create index mine on shop.t (v)`);
      const reader = await project.target.session();
      await reader.query('begin isolation level repeatable read; select 1');
      await project.source.query(`update t set v = upper(v)`);
      await project.load('--full');
      assert.deepEqual((await reader.query('table report order by v')).flat(), ['a', 'b']);
      assert.deepEqual((await project.target.query('table report order by v')).flat(), ['A', 'B']);
      const kept = `select has_table_privilege('${user}', 'shop.t', 'select'), to_regclass('shop.mine')`;
      assert.deepEqual(await project.target.query(kept), [['t', 'shop.mine']]);
    });
  }

  it('adds only _loaded_at and, for append, _rowhash, and leaves no other table', async () => {
    const project = await createProject(`${TWO_ROWS} create view log as table t`);
    project.catalog({ t: { description: `Bob's \\ table` }, log: { mergeStrategy: 'append' } });
    await project.json('load');
    assert.deepEqual(await columnsOf(project), ['_loaded_at', 'at', 'id', 'v']);
    assert.deepEqual(await columnsOf(project, 'log'), ['_loaded_at', '_rowhash', 'at', 'id', 'v']);
    const tables = await project.target.query(
      `select tablename from pg_tables where schemaname in ('shop', 'public') order by 1`,
    );
    assert.deepEqual(tables.flat(), ['log', 't']);
    assert.equal(await project.target.value(`select obj_description('shop.t'::regclass)`), `Bob's \\ table`);
  });

  it('leaves alone a table that it did not load, and never loads one onto itself', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.target.query(`create schema shop; create table shop.t as select 9 id, 'mine' v`);
    assert.match(await project.loadError(), /already exists/);
    assert.equal(await loaded(project), '9:mine');
    project.catalog({ t: { where: 'id = 1' } }, { schema: 'public' }, { target: 'shop' });
    assert.match(await project.loadError(), /target-collision/);
    assert.equal(await project.source.value('select count(*) from t'), '2');
  });

  it('deletes absent rows and rows outside the filter when --full is given', async () => {
    const project = await projectWith(`${TWO_ROWS} insert into t values (3, 'c')`, {
      ...INCREMENTAL,
      where: `v <> 'x'`,
    });
    await project.load();
    await project.source.query(`delete from t where id = 1; update t set v = 'x' where id = 2`);
    assert.deepEqual(changes(await project.load('--full')), { deleted: 2 });
    assert.equal(await loaded(project), '3:c');
  });
});

describe('the brake', () => {
  it('refuses to empty a table until --allow-deletes is given', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    project.catalog({ t: { where: 'id < 0' } });
    assert.match(await project.loadError(), /--allow-deletes/);
    assert.equal(await loaded(project), '1:a 2:b');
    assert.deepEqual(changes(await project.load('--allow-deletes')), { deleted: 2 });
    assert.equal(await loaded(project), '');
  });

  it('stops a load that removes more than maxDeletePercent of 100 rows or more', async () => {
    const tables = {
      half: { rows: 100, change: 'where id <= 50', left: 50 },
      over_half: { rows: 100, change: 'where id <= 51', left: 100 },
      small: { rows: 99, change: 'where id <= 98', left: 1 },
      strict: { rows: 100, change: 'where id <= 11', left: 100 },
      off: { rows: 100, change: '', left: 0 },
      keyless_half: { rows: 100, change: 'where id <= 50', left: 50 },
      keyless_over_half: { rows: 100, change: 'where id <= 51', left: 100 },
    };
    const project = await createProject();
    for (const [name, { rows }] of Object.entries(tables)) {
      const key = name.startsWith('keyless') ? '' : 'primary key';
      await project.source.query(
        `create table ${name} (id int ${key}); insert into ${name} select generate_series(1, ${rows})`,
      );
    }
    project.catalog({ '*': {}, strict: { maxDeletePercent: 10 }, off: { maxDeletePercent: 100 } });
    await project.json('load');
    for (const [name, { change }] of Object.entries(tables))
      await project.source.query(`delete from ${name} ${change}`);
    const run = await project.failedRun();
    for (const [name, { rows, left }] of Object.entries(tables)) {
      const count = Number(await project.target.value(`select count(*) from shop.${name}`));
      assert.deepEqual(
        [name, objectNamed(run, name).status, count],
        [name, left === rows ? 'failed' : 'succeeded', left],
      );
    }
  });

  it('counts the removed rows of a keyed table even when as many are added', async () => {
    const project = await projectWith(`${T} insert into t select generate_series(1, 100)`);
    await project.load();
    await project.source.query('update t set id = -id');
    assert.match(await project.loadError(), /--allow-deletes/);
    assert.equal(await project.target.value('select min(id) from shop.t'), '1');
  });
});
