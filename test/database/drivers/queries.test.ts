import assert from 'node:assert/strict';
import { runQuery } from '../../../server/src/db/connect';
import { endpointOf, scope, valueOf } from './databases';

describe('a query on a server', () => {
  const open = scope();

  it('keeps repeated column names and exact text', async () => {
    const report = await runQuery(await open.endpoint('postgres'), `select 1.10 as a, ';' as a, null as b; -- end`);
    assert.deepEqual(report, { columns: ['a', 'a', 'b'], rows: [['1.10', ';', null]], rowCount: 1 });
  });

  it('cannot write', async () => {
    const database = await open.database();
    await database.query('create table t as select 1 as n');
    const writes = [
      'delete from t',
      'commit; delete from t',
      'set transaction read write; delete from t',
      'with gone as (delete from t returning n) table gone',
      'do $$ begin commit; delete from t; end $$',
      'do $$ begin set transaction read write; delete from t; end $$',
      'copy t from stdin;\n2\n\\.',
    ];
    for (const sql of writes) await assert.rejects(runQuery(endpointOf(database), sql), /Connection "shop"/, sql);
    assert.deepEqual(await database.query('table t'), [['1']]);
  });
});

describe('a script on an embedded database', () => {
  const open = scope(after);
  let endpoint, session;
  before(async () => (session = await open.session((endpoint = open.embedded()))));
  const exists = async (table) => (await valueOf(session, `select to_regclass('public.${table}')`)) !== null;

  it('runs a dump, and reports the last result', async () => {
    const script = String.raw`\restrict abc
      select pg_catalog.set_config('search_path', '', false); set timezone = 'Asia/Tokyo';
      create table public."a;b" (n int, v text); /* one /* two; */ three; */
      create function public.f() returns int begin atomic select case when true then 1 end; end;
      create function public.g() returns text language sql as $x$ select ';$$'; $x$;
      COPY public."a;b" (n, v) FROM stdin;${'\n'}1\tit's;${'\n'}\.
      select n, v, public.f(), public.g(), e'\';' from public."a;b";
      \unrestrict abc`.replace('\\t', '\t');
    assert.deepEqual((await runQuery(endpoint, script)).rows, [['1', "it's;", '1', ';$$', "';"]]);
    assert.equal(await valueOf(session, 'show timezone'), 'UTC');
  });

  it('is all or nothing, and names the line that failed', async () => {
    await assert.rejects(runQuery(endpoint, 'create table a ();\n\nselect 1/0'), /division by zero.*line 3/);
    assert.equal(await exists('a'), false);
  });

  it('leaves transactions to a script that has its own', async () => {
    await assert.rejects(runQuery(endpoint, 'begin; create table b (); commit; begin; create table c ()'), /COMMIT/);
    assert.deepEqual([await exists('b'), await exists('c')], [true, false]);
  });

  it('counts changed rows', async () => {
    assert.equal((await runQuery(endpoint, 'create table d (n int); insert into d values (1), (2)')).rowCount, 2);
  });

  it('refuses what it cannot run', async () => {
    await assert.rejects(runQuery(endpoint, ' -- nothing'), /empty/);
    await assert.rejects(runQuery(endpoint, 'select 1;\n\\connect x'), /Line 2: \\connect is a psql command/);
    await assert.rejects(runQuery(endpoint, 'copy d from stdin;\n1\n'), /do not end/);
    await assert.rejects(runQuery(endpoint, `select 'open`), /unterminated/);
  });
});
