import assert from 'node:assert/strict';
import { changes, createProject, objectNamed } from '../../support/project';
import { columnsOf, loaded, projectWith, TWO_ROWS } from './tables';

const FAMILY = `
  create table parent (id int, v text); create table child (extra int) inherits (parent);
  create table grandchild () inherits (child);
  insert into parent values (1, 'parent'); insert into child values (2, 'child'); insert into grandchild values (3, 'grandchild');`;

describe('reading a source', () => {
  it('reads each row of a partitioned or inheriting table once', async () => {
    const project = await createProject(`${FAMILY}
      create table parted (id int primary key, v text) partition by range (id);
      create table low partition of parted for values from (0) to (10); create table high partition of parted default;
      insert into parted values (1, 'low'), (11, 'high');
      create materialized view frozen as table parted`);
    project.catalog({ '*': {} });
    const names = (await project.json('load')).objects.map(({ name }) => name.replace('shop.public.', '')).sort();
    assert.deepEqual(
      Object.fromEntries(await Promise.all(names.map(async (name) => [name, await loaded(project, name)]))),
      {
        child: '2:child',
        frozen: '1:low 11:high',
        grandchild: '3:grandchild',
        parent: '1:parent',
        parted: '1:low 11:high',
      },
    );
  });

  it('reads an inheriting table that is not enabled with its parent', async () => {
    const project = await createProject(FAMILY);
    project.catalog({ parent: {}, grandchild: {} });
    await project.json('load', 'shop.parent');
    assert.equal(await loaded(project, 'parent'), '1:parent 2:child');
  });

  it('fails on row security unless it is accepted', async () => {
    const project = await projectWith(
      `${TWO_ROWS} alter table t enable row level security; create policy first on t using (id = 1)`,
    );
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select on t to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    assert.match(await project.loadError(), /rowSecurity/);
    project.catalog({ t: { options: { rowSecurity: 'accept' } } });
    await project.load();
    assert.equal(await loaded(project), '1:a');
  });

  it('does not let a filter write to the source', async () => {
    const project = await projectWith(
      `${TWO_ROWS} create table trace (n int);
       create function scribble() returns boolean language sql as 'insert into public.trace values (1) returning true'`,
      { where: 'public.scribble()' },
    );
    assert.match(await project.loadError(), /read-only/);
    assert.deepEqual(await project.source.query('table trace'), []);
  });

  it('never asks the source for a disabled field', async () => {
    const project = await createProject(`
      create table denied (id int primary key, v text, card text); insert into denied values (1, 'a', '4111');
      create table listed (like denied including all); insert into listed table denied`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select (id, v) on denied, listed to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    project.catalog({
      denied: { fields: { card: false } },
      listed: { fields: { '*': false, id: { enabled: true }, v: { enabled: true } } },
    });
    await project.json('load');
    for (const table of ['denied', 'listed'])
      assert.deepEqual(await columnsOf(project, table), ['_loaded_at', 'id', 'v']);
  });

  it('does not load a disabled field under a new name', async () => {
    const project = await projectWith(TWO_ROWS, { fields: { v: false } });
    await project.load();
    await project.source.query('alter table t rename v to secret');
    assert.match(await project.loadError(), /\bv\b/);
    assert.deepEqual(await columnsOf(project), ['_loaded_at', 'at', 'id']);
  });

  it('runs filters that only PostgreSQL understands', async () => {
    const filters = [
      `v is not distinct from 'b'`,
      'id between symmetric 3 and 2',
      `to_tsvector('simple', v) @@ to_tsquery('simple', 'b')`,
      `substring(v from 1 for 2) = $$b$$`,
      'größe > 1 -- note',
      'id in (select max(id) from t)',
    ];
    const views = filters.map((_, n) => `create view f${n} as select *, id as größe from t;`);
    const project = await createProject(TWO_ROWS + views.join(''));
    project.catalog(Object.fromEntries(filters.map((where, n) => [`f${n}`, { where }])));
    await project.json('load');
    for (const [n, where] of filters.entries()) assert.equal(await loaded(project, `f${n}`), '2:b', where);
  });
});

describe('names', () => {
  it('treats every name as a name', async () => {
    const table = `"Or'der""; drop table t; --"`;
    const fields = `"select", "a""b", "a.b $1 \\", "Größe", "größe", "t", "__proto__"`;
    const project = await createProject(`create schema "My Schema";
      create table "My Schema".${table} (${fields.replaceAll(',', ' int,')} int, primary key ("select", "a""b"));
      insert into "My Schema".${table} values (1, 2, 3, 4, 5, 6, 7)`);
    project.catalog({ '*': { mergeStrategy: 'incremental', watermark: 'select' } }, { schema: 'La"ke' });
    await project.load();
    await project.source.query(`update "My Schema".${table} set "Größe" = 0`);
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    assert.deepEqual(await project.target.query(`select ${fields} from "La""ke".${table}`), [
      ['1', '2', '3', '0', '5', '6', '7'],
    ]);
  });

  it('refuses two objects with one target name until one sets table', async () => {
    const project = await createProject(`create schema a; create schema b;
      create table a.items as select 1 id, 'a' v; create table b.items as select 2 id, 'b' v`);
    project.catalog({ '*': {} });
    const run = await project.failedRun();
    assert.deepEqual(
      run.objects.map(({ status }) => status),
      ['failed', 'failed'],
    );
    assert.match(objectNamed(run, 'b.items').error ?? '', /table/);
    assert.equal(await project.target.value(`select to_regclass('shop.items')`), null);
    await project.json('extract');
    assert.match((await project.run('check', '--json')).stdout, /target-collision/);

    project.catalog({ '*': {}, 'b.items': { table: 'b_items' } });
    await project.json('load');
    assert.deepEqual([await loaded(project, 'items'), await loaded(project, 'b_items')], ['1:a', '2:b']);
  });

  it('refuses names that agree in their first 63 bytes, and keeps a field named like an added column apart', async () => {
    const long = 'é'.repeat(31) + 'x';
    const project = await createProject(
      `create table a (id int); create table b (id int); create table c (id int, _loaded_at text)`,
    );
    project.catalog({ a: { table: `${long}1` }, b: { table: `${long}2` }, c: {} });
    const run = await project.failedRun();
    assert.deepEqual(
      run.objects.map(({ status }) => status),
      ['failed', 'failed', 'succeeded'],
    );
    assert.deepEqual(await project.rows('c', '_loaded_at_'), []);
    assert.deepEqual(await project.target.query(`select tablename from pg_tables where schemaname = 'shop'`), [['c']]);
  });

  it('creates tables side by side whose names differ only in the last of 63 bytes', async () => {
    const names = [...'abcdefgh'].map((last) => 'n'.repeat(62) + last);
    const project = await createProject(
      names
        .map((name) => `create table ${name} (id int primary key, v text); insert into ${name} values (1, 'a');`)
        .join(''),
    );
    project.catalog({ '*': {} });
    await project.json('load', '--jobs', '8');
    for (const name of names) assert.equal(await loaded(project, name), '1:a');
  });
});
