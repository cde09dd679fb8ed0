import assert from 'node:assert/strict';
import { changes, createProject, objectNamed } from '../../support/project';
import { loaded, projectWith } from './tables';

describe('keys and row hashes', () => {
  it('compares a key field by field', async () => {
    const project = await projectWith(`create table t (a text, b text, v int, primary key (a, b));
      insert into t values ('4', '56', 0), ('45', '6', 0), ('x,', 'y', 0), ('x', ',y', 0)`);
    await project.load();
    await project.source.query(`update t set v = 1 where a = '45'`);
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    assert.deepEqual(await project.rows('t', 'a, b, v'), await project.source.query('table t order by a, b'));
  });

  it('tells NULL from empty text in a key and in a row hash', async () => {
    const project = await createProject('create table hashed (id text, v text); create table keyed (id text, v text)');
    project.catalog({
      hashed: { mergeStrategy: 'append' },
      keyed: { mergeStrategy: 'direct', candidateKey: ['id', 'v'] },
    });
    for (const row of [`(null, 'x')`, `('', 'x'), ('x', null)`]) {
      await project.source.query(`insert into hashed values ${row}; insert into keyed values ${row}`);
      await project.json('load');
    }
    const expected = await project.source.query('table keyed order by id, v');
    assert.deepEqual([await project.rows('hashed'), await project.rows('keyed')], [expected, expected]);
  });

  for (const mergeStrategy of ['direct', 'history']) {
    it(`names a repeated key in a first load under ${mergeStrategy}, and leaves no table`, async () => {
      const project = await createProject(`create table t (id int not null, v text); create table n (id int, v text);
        insert into t values (1, 'a'), (2, 'b'), (2, 'c'); insert into n values (1, 'a'), (null, 'b'), (null, 'c')`);
      for (const [table, key] of Object.entries({ t: '2', n: 'NULL' })) {
        project.catalog({ [table]: { mergeStrategy, candidateKey: ['id'] } });
        assert.match(await project.loadError(), new RegExp(`\\(id\\) = \\(${key}\\) occurs more than once`, 'i'));
        assert.equal(await project.target.value(`select to_regclass('shop.${table}')`), null);
        await project.source.query(`delete from ${table} where v = 'c'`);
        assert.deepEqual(changes(await project.load()), { inserted: 2 });
      }
    });
  }

  it('takes a unique index on non-null fields as the key, and no other index', async () => {
    const project = await createProject(`
      create table firm (id int not null unique, v text);
      create table nullable (id int unique, v text);
      create table partial (id int not null, v text); create unique index on partial (id) where v = 'a'`);
    project.catalog({ '*': { mergeStrategy: 'direct' } });
    const run = await project.failedRun();
    assert.equal(objectNamed(run, 'firm').status, 'succeeded');
    for (const name of ['nullable', 'partial']) assert.match(objectNamed(run, name).error ?? '', /key/i);
  });

  it('never falls back when a key or watermark is missing', async () => {
    const project = await createProject(`create table a (id int, at date); create table b (id int primary key, at date);
      create table c (id int, at date); create table d (id int primary key, at text)`);
    project.catalog({
      a: { mergeStrategy: 'incremental', watermark: 'at' },
      b: { mergeStrategy: 'fullDedupe' },
      c: { loadStrategy: 'incremental', watermark: 'at' },
      d: { mergeStrategy: 'incremental', watermark: 'at' },
    });
    const run = await project.failedRun();
    for (const [name, cause] of Object.entries({ a: /key/i, b: /watermark/i, c: /key/i, d: /watermark/i })) {
      assert.match(objectNamed(run, name).error ?? '', cause);
    }
    assert.deepEqual(await project.target.query(`select tablename from pg_tables where schemaname = 'shop'`), []);
  });

  it('breaks a tie in a dedupe the same way whatever order the rows come in', async () => {
    const rows = [`(1, 'a', '2024-01-01')`, `(1, 'b', '2024-01-01')`];
    const project = await projectWith(`create table t (id int, v text, at date); insert into t values ${rows.join()}`, {
      mergeStrategy: 'fullDedupe',
      candidateKey: 'id',
      watermark: 'at',
    });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    const winner = await loaded(project);
    await project.source.query(`truncate t; insert into t values ${rows.reverse().join()}`);
    assert.deepEqual(changes(await project.load()), {});
    assert.equal(await loaded(project), winner);
  });
});
