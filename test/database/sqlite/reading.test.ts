import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changes } from '../../support/project';
import { runSql, sqliteProject, withWriter } from './fixture';

describe('a SQLite source', () => {
  it('delivers each kind of value exactly, at its extremes', async () => {
    const project = await sqliteProject(String.raw`
      create table t (id integer primary key, v text, r real, b blob, mixed integer, n integer, day date, at, odd date);
      insert into t values
        (-9223372036854775808, '', 0.1 + 0.2, x'00ff5c0a0d80', 1, 9007199254740993, '0001-01-01', '2025-03-30T02:30:00Z', '2023-02-29'),
        (9007199254740992, null, ieee754(1, -1074), x'', 2.5, 2.5, '9999-12-31', '2025-03-30 02:30:00.123456+02:00', null),
        (9007199254740993, '\N', 9e999, null, 'n/a', null, null, '2025-03-30', null),
        (9223372036854775807, char(65279, 9, 13, 10, 127754) || '\.', -1.5, null, x'01', null, null, null, null);`);
    project.env.TZ = 'Europe/Berlin';
    await project.load();
    const rows = await project.target.query(
      `select id, v, r, encode(b, 'hex'), mixed, n, day::text, (at at time zone 'UTC')::text, odd from shop.t order by id`,
    );
    assert.deepEqual(rows, [
      [
        '-9223372036854775808',
        '',
        '0.30000000000000004',
        '00ff5c0a0d80',
        '1',
        '9007199254740993',
        '0001-01-01',
        '2025-03-30 02:30:00',
        '2023-02-29',
      ],
      ['9007199254740992', null, '5e-324', '', '2.5', '2.5', '9999-12-31', '2025-03-30 00:30:00.123456', null],
      ['9007199254740993', '\\N', 'Infinity', null, 'n/a', null, null, '2025-03-30 00:00:00', null],
      ['9223372036854775807', '\ufeff\t\r\n🌊\\.', '-1.5', null, '\\x01', null, null, null, null],
    ]);
    assert.deepEqual(changes(await project.load()), {});
  });

  it('rejects a text with a NUL or invalid UTF-8, and keeps the row that its key had', async () => {
    const project = await sqliteProject(
      `create table t (id integer primary key, v text); insert into t values (1, 'a'), (2, 'b');`,
      { rejectionThreshold: 2 },
    );
    await project.load();
    runSql(project, `replace into t values (2, cast(x'610062' as text)), (3, cast(x'ff' as text));`);
    assert.equal((await project.load()).rejected, 2);
    assert.deepEqual((await project.rows()).flat(), ['1', 'a', '2', 'b']);
    assert.match(JSON.stringify(await project.json('rejects')), /\(id\) = \(2\).*NUL/);
  });

  it('misses no row whose time is spelt differently from the watermark', async () => {
    const project = await sqliteProject(
      `create table t (id integer primary key, at text); insert into t values (1, '2024-01-01T09:00'), (2, '2024-01-01T10:00:00.9996');`,
      { mergeStrategy: 'incremental', watermark: 'at' },
    );
    await project.load();
    runSql(project, `insert into t values (3, '2024-01-01 10:00:00.999600'), (4, '2024-01-01 10:01'), (5, null);`);
    const { read, inserted } = await project.load();
    assert.deepEqual({ read, inserted }, { read: 4, inserted: 3 });
  });

  it('reads the write-ahead log of an open writer, and leaves the files as they are', async () => {
    const project = await sqliteProject('pragma journal_mode = wal; create table t (id integer primary key);');
    await withWriter(project, 'insert into t values (1); begin; insert into t values (2);', async () => {
      const files = () =>
        project
          .files()
          .filter((name) => name.startsWith('shop.db'))
          .map((name) => [name, readFileSync(join(project.folder, name))]);
      const before = files();
      await project.load();
      assert.deepEqual(await project.rows('t', 'id'), [['1']]);
      assert.deepEqual(files(), before);
    });
  });

  it('does not read what an unfinished transaction has spilled into the file', async () => {
    const project = await sqliteProject(
      `create table t (v); insert into t select 'old' from generate_series(1, 20000);`,
    );
    await withWriter(project, `pragma cache_size = 1; begin; update t set v = 'new';`, async () => {
      assert.ok(readFileSync(join(project.folder, 'shop.db')).includes('new'));
      await project.load();
      assert.deepEqual(await project.target.query('select v, count(*) from shop.t group by v'), [['old', '20000']]);
    });
  });

  it('offers only keys that hold for every row, and lists a broken view', async () => {
    const project = await sqliteProject(`
      create table t (a text primary key, b int not null, c int not null, d int not null unique);
      create unique index part on t (b) where b > 0; create unique index expr on t (c, abs(b));
      insert into t values (null, 1, 1, 1), (null, 2, 2, 2);
      create table u (a text, b text, primary key (b, a)); create view v as select d from t; create view w as select * from gone;`);
    await project.json('extract');
    const { objects } = JSON.parse(readFileSync(join(project.folder, 'metadata/shop.json'), 'utf8'));
    assert.deepEqual(
      objects.map((it: Record<string, unknown>) => [it.name, it.kind, it.primaryKey, it.uniqueKeys]),
      [
        ['t', 'table', undefined, [['d']]],
        ['u', 'table', ['b', 'a'], undefined],
        ['v', 'view', undefined, undefined],
        ['w', 'view', undefined, undefined],
      ],
    );
  });

  it('names a missing file and one that is no database, and creates neither', async () => {
    const project = await sqliteProject('create table t (a);');
    project.write('notes.db', 'only some text');
    for (const [path, message] of [
      ['none.db', /none\.db.*no such file/],
      ['notes.db', /not a SQLite database/],
    ] as const) {
      project.env.SHOP_URL = `sqlite:${path}`;
      const { code, stdout, stderr } = await project.run('extract');
      assert.equal(code, 1);
      assert.match(stdout + stderr, message);
    }
    assert.ok(!project.files().includes('none.db'));
  });

  it('answers a query, and refuses any other statement', async () => {
    const project = await sqliteProject('create table t (a); insert into t values (9007199254740993);');
    const { rows } = await project.json('query', '--connection', 'shop', `select a, a, 'x' from t;`);
    assert.deepEqual(rows, [['9007199254740993', '9007199254740993', 'x']]);
    for (const sql of ['delete from t', 'select 1; delete from t', 'with x as (select 1) delete from t']) {
      assert.equal((await project.run('query', '--connection', 'shop', sql)).code, 1, sql);
    }
  });
});
