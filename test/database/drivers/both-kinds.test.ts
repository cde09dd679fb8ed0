import assert from 'node:assert/strict';
import { quoteName } from '../../../server/src/sql/quote';
import { chunksOf, read, requestFor, runEach, scope, valueOf } from './databases';

/** Source type, a value, the target type, and the text that must arrive. */
const VALUES = [
  ['bigint', '9007199254740993', 'bigint'],
  ['numeric(30,10)', '12345678901234567890.0123456789', 'numeric(30,10)'],
  ['float8', '0.30000000000000004', 'double precision'],
  ['text', '\uFEFFa\tb\r\n\\.\n\\N', 'text'],
  ['char(3)', 'a  ', 'character(3)'],
  ['bpchar', 'abc', 'bpchar'],
  ['bytea', '\\x00ff5c0a', 'bytea'],
  ['timestamp', '2025-03-30 02:30:00.123456', 'timestamp without time zone'],
  ['timestamptz', 'infinity', 'timestamp with time zone'],
  ['interval', '-1 days +02:03:04', 'interval'],
  ['json', '{"a": 1,  "a": 2}', 'json'],
  ['int[]', '[0:1]={1,NULL}', 'integer[]'],
  ['point', '(1,2)', 'point'],
  ['name', 'abc', 'name'],
  ['money', '92233720368547758.07', 'numeric'],
  ['public.mood', 'so, so', 'text'],
  ['public.mood[]', '{ok,"so, so"}', 'text[]'],
  ['public.short_code', 'ab', 'character varying(5)'],
  ['public.short_code[]', '{ab,NULL}', 'character varying(5)[]'],
  ['public.numbers', '{1,2}', 'integer[]'],
  ['public.numbers[]', '{"{1,2}","{3}"}', 'text[]'],
  ['public.pair', '(1,"a b")', 'text'],
  ['public.span', '[1.5,2)', 'text'],
  ['regclass', 'pg_class', 'text'],
  ['int2vector', '1 2', 'text'],
];

for (const kind of ['postgres', 'embedded']) {
  describe(`the ${kind} driver`, () => {
    const open = scope(after);
    let endpoint, session, source;
    before(async () => {
      endpoint = await open.endpoint(kind);
      session = await open.session(endpoint);
      source = await open.source(endpoint);
    });
    const described = async (name) => (await requestFor(source, name)).object;

    it('answers in text, and takes one statement at a time', async () => {
      const answer = await session.query('select $1::bigint as a, $2::text as b, true as c', [
        '9007199254740993',
        null,
      ]);
      assert.deepEqual(answer, { rows: [{ a: '9007199254740993', b: null, c: 't' }], count: 1 });
      await assert.rejects(session.query('select 1; select 2'), { name: 'DatabaseFailure', code: '42601' });
    });

    it('commits, rolls back, and fails a commit that the database turned into a rollback', async () => {
      await session.query('create table public.log (n int)');
      const insert = (n) => session.query(`insert into public.log values (${n})`);
      await session.transaction(() => insert(1));
      await session.transaction(() => insert(2), { rollBack: true });
      await assert.rejects(
        session.transaction(() => insert(3).then(() => insert('1/0'))),
        { code: '22012' },
      );
      const swallowing = () => insert(4).then(() => insert('1/0').catch(() => 'ignored'));
      await assert.rejects(session.transaction(swallowing), /rolled back/);
      assert.equal(await valueOf(session, 'select array_agg(n) from public.log'), '{1}');
    });

    it('copies rows in wherever the chunks are cut, past the size of one piece', async () => {
      await session.query('create table public.wide (v text)');
      const text = `${'é'.repeat(1000)}\n`.repeat(5000);
      const bytes = Buffer.from(text);
      const cuts = [0, 1, 4_194_305, 4_194_310, 9_000_001, bytes.length];
      const data = chunksOf(...cuts.slice(1).map((end, index) => bytes.subarray(cuts[index], end)));
      assert.equal(await session.copyIn({ table: 'public.wide', columns: ['v'], format: 'text' }, data), 5000);
      assert.equal(await valueOf(session, `select count(*) from public.wide where v = repeat('é', 1000)`), '5000');
    });

    it('keeps no row of a copy that fails on either side, and goes on', async () => {
      await session.query('create table public.few (n int)');
      const destination = { table: 'public.few', columns: ['n'], format: 'text' };
      const cut = new Error('cut');
      async function* failing() {
        yield Buffer.from('1\n'.repeat(50_000));
        throw cut;
      }
      await assert.rejects(session.copyIn(destination, failing()), (error) => error === cut);
      const bad = chunksOf('1\nx\n', ...Array(20).fill('1\n'.repeat(100_000)));
      await assert.rejects(session.copyIn(destination, bad), { code: '22P02' });
      await assert.rejects(session.copyIn({ ...destination, table: 'public.none' }, chunksOf('1\n')), {
        code: '42P01',
      });
      assert.equal(await session.copyIn(destination, chunksOf()), 0);
      assert.equal(await valueOf(session, 'select count(*) from public.few'), '0');
    });

    it('carries every kind of type into a built-in one, unaltered', async () => {
      await runEach(session, [
        `create type public.mood as enum ('ok', 'so, so')`,
        'create domain public.code as varchar(5)',
        'create domain public.short_code as public.code',
        'create domain public.numbers as int[]',
        'create type public.pair as (a int, b text)',
        'create type public.span as range (subtype = float8)',
        `create table public.typed (${VALUES.map(([type], index) => `c${index} ${type}`)})`,
      ]);
      const values = VALUES.map(([, value]) => value);
      await session.query(`insert into public.typed values (${values.map((_, index) => `$${index + 1}`)})`, values);
      const request = await requestFor(source, 'typed', { format: session.copyFormat });
      const types = request.fields.map((field) => field.targetType);
      assert.deepEqual(
        types,
        VALUES.map(([, , targetType]) => targetType),
      );

      const columns = request.fields.map((field) => quoteName(field.name));
      await session.transaction(async () => {
        await session.query(`create table public.arrived (${columns.map((name, index) => `${name} ${types[index]}`)})`);
        await source.read(request, async ({ format, data, rowsSoFar }) => {
          await session.copyIn({ table: 'public.arrived', columns, format, freeze: true }, data);
          assert.equal(rowsSoFar(), 1);
        });
      });
      assert.deepEqual(Object.values((await session.query('table public.arrived')).rows[0]), values);
    });

    it('describes only the keys that hold for whole fields and all rows', async () => {
      await runEach(session, [
        'create table public.keyed (gone int, a int, b int, c text, d int not null, primary key (b, a) include (d))',
        'alter table public.keyed drop gone',
        'create unique index on public.keyed (c) include (a)',
        'create unique index on public.keyed (d) where a > 0',
        'create unique index on public.keyed (a, lower(c))',
        `comment on table public.keyed is 'Keys'`,
        `comment on column public.keyed.d is 'Dee'`,
      ]);
      const { primaryKey, uniqueKeys, comment, fields } = await described('keyed');
      assert.deepEqual([primaryKey, uniqueKeys, comment], [['b', 'a'], [['c']], 'Keys']);
      const last = { name: 'd', type: 'integer', targetType: 'integer', nullable: false, id: 5, comment: 'Dee' };
      assert.deepEqual(fields.at(-1), last);
    });

    it('treats a partitioned table as one object, and hides state and temporary tables', async () => {
      await runEach(session, [
        'create table public.parted (n int) partition by range (n)',
        'create table public.part_low partition of public.parted for values from (0) to (2)',
        'create table public.part_high partition of public.parted default',
        'insert into public.parted values (1), (2), (3)',
        'analyze public.parted',
        'create schema _tidemark',
        'create table _tidemark.part_state ()',
        'create temp table part_temp ()',
      ]);
      const parts = (await source.describe()).metadata.objects.filter(({ name }) => name.startsWith('part'));
      assert.deepEqual(
        parts.map(({ name, estimatedRows }) => [name, estimatedRows]),
        [['parted', 3]],
      );
      assert.deepEqual((await read(source, await requestFor(source, 'parted'))).lines, ['1', '2', '3']);
    });

    it('reads a parent with exactly the descendants asked for', async () => {
      await runEach(session, [
        'create table public.parent as select 1 as n',
        'create table public.child () inherits (public.parent)',
        'create table public.grandchild () inherits (public.child)',
        'insert into public.child values (2)',
        'insert into public.grandchild values (3)',
      ]);
      assert.deepEqual((await described('child')).parents, [{ schema: 'public', name: 'parent' }]);
      const request = await requestFor(source, 'parent', { condition: '(parent.n > 0)' });
      assert.deepEqual((await read(source, request)).lines, ['1']);
      const descendants = [{ schema: 'public', name: 'child' }];
      assert.deepEqual((await read(source, { ...request, descendants })).lines, ['1', '2']);
    });

    it('reads views and materialized views', async () => {
      await session.query('create materialized view public.stored as select 1 as n');
      await session.query('create view public.shown as select n + 1 as n from public.stored');
      assert.deepEqual((await read(source, await requestFor(source, 'stored'))).lines, ['1']);
      assert.deepEqual((await read(source, await requestFor(source, 'shown'))).lines, ['2']);
    });

    it("reads from the watermark, NULLs included, under the condition's zone and the login's search path", async () => {
      await runEach(session, [
        'create table public.stamped (id int, at timestamptz(0))',
        `insert into public.stamped values (1, '2024-01-01 22:00Z'), (2, '2024-01-01 23:00Z'), (3, null)`,
      ]);
      const request = await requestFor(source, 'stamped');
      const [id, at] = request.fields;
      const ids = async (changes) => (await read(source, { ...request, fields: [id], ...changes })).lines;
      assert.deepEqual(await ids({ watermark: { field: at, from: '2024-01-01 23:00:00+00' } }), ['2', '3']);
      const condition = `(at::date = '2024-01-02' and exists (select from stamped))`;
      assert.deepEqual(await ids({ condition }), []);
      await session.transaction(async () => {
        assert.deepEqual(await ids({ condition, timezone: 'Europe/Berlin' }), ['2']);
        const settings = `current_setting('TimeZone'), current_setting('search_path'), current_setting('row_security')`;
        assert.equal(await valueOf(session, `select concat_ws('|', ${settings})`), 'UTC|pg_catalog, pg_temp|on');
      });
    });

    it('refuses a condition that writes', async () => {
      await runEach(session, ['create sequence public.counter', 'create table public.one as select 1 as n']);
      const request = await requestFor(source, 'one', { condition: `(nextval('counter') > 0)` });
      await assert.rejects(read(source, request), { code: '25006' });
      await session.transaction(async () => {
        await assert.rejects(read(source, request), { code: '25006' });
        await session.query('insert into public.one values (2)');
      });
    });

    it('refuses to read a field whose type changed since it was described', async () => {
      await session.query('create table public.priced as select 5 as price');
      const request = await requestFor(source, 'priced');
      await session.query('alter table public.priced alter price type numeric(8,2)');
      await assert.rejects(read(source, request), /"price" went from integer to numeric\(8,2\)/);
    });

    it('fails a runaway recursion, and goes on', async () => {
      await session.query(
        `create function public.deep() returns int language plpgsql as 'begin return public.deep(); end'`,
      );
      await assert.rejects(session.query('select public.deep()'), { code: '54001' });
      assert.equal(await valueOf(session, 'select 1'), '1');
    });

    it('has one identity for each database', async () => {
      assert.equal(await source.identity(), await session.identity());
      const other = await open.session(await open.endpoint(kind));
      assert.notEqual(await other.identity(), await session.identity());
    });

    it('stops an endless statement on abort, keeps what was committed, and opens again', async () => {
      await session.query('create table public.kept as select 1 as n');
      const stop = new AbortController();
      const busy = await open.session(endpoint, { signal: stop.signal });
      const working = busy.transaction(async () => {
        await busy.query('insert into public.kept values (2)');
        setTimeout(() => stop.abort(), 100);
        await Promise.all([busy.query('do $$ begin loop end loop; end $$'), busy.query('select 1')]);
      });
      await assert.rejects(working, /cancelled/);
      await assert.rejects(busy.query('select 1'), /cancelled/);
      assert.equal(busy.usable, false);
      const fresh = await open.session(endpoint);
      await fresh.transaction(() => fresh.query('lock public.kept'));
      assert.equal(await valueOf(fresh, 'select array_agg(n) from public.kept'), '{1}');
    });
  });
}
