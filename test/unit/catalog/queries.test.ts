import assert from 'node:assert/strict';
import { sqlContext } from '../../../server/src/catalog/sources/queries';
import { complete } from '../../../server/src/language/completion/complete';
import { firstError, loadFilterParser } from '../../../server/src/sql/parse-filter';
import { parseQuery } from '../../../server/src/sql/parse-query';
import { readQuery } from '../../../server/src/sql/read-names';
import { marked } from '../../support/lsp-marked';
import { analyse, check, entries, recordedQuery, SHOP, source, table } from '../../support/marked-catalog';

const unknownIn = (sql, kind = 'postgres') =>
  readQuery(sql, sqlContext({ kind, objects: SHOP })).uses.flatMap(({ unknown }) => unknown?.token.text ?? []);

describe('query objects', () => {
  before(loadFilterParser);

  it('refuses every text that could write', () => {
    const everywhere = [
      '',
      'delete from orders',
      'select 1; delete from orders',
      'select 1) q; delete from orders; select * from (select 1',
      'select 1) a, (select 2',
      "select 'a",
      'select * into copy from orders',
      'select * from orders for update',
      'with gone as (delete from orders returning id) select * from gone',
    ];
    const own = {
      postgres: [
        "select pg_catalog.nextval('s')",
        `select "set_config" /**/ ('transaction_read_only', 'off', true)`,
        `select U&"nextva\\006c"('s')`,
        "select query_to_xml('select 1', true, true, '')",
        'with a as (select 1) insert into orders select * from a',
      ],
      mysql: [
        "select 1 into outfile '/x'",
        "select 1 /*! into outfile '/x' */",
        'select 1 /*M!100000 ) */',
        'select 1 --1; do 1',
        'select @a := 1',
        'select next value for s',
        'select * from orders lock in share mode',
      ],
      sqlite: ["attach 'x.db' as x", 'pragma user_version = 1', "vacuum into 'x'", 'select ?'],
    };
    for (const [dialect, texts] of Object.entries(own)) {
      for (const text of [...everywhere, ...texts]) {
        assert.ok(firstError(parseQuery(text, dialect)), `${dialect}: ${text}`);
      }
      assert.equal(parseQuery("select ';' a; -- )\n/* ", dialect).text, "select ';' a");
    }
  });

  it('finds nothing unknown in valid SQL', () => {
    const valid = [
      'select o.id, name, count(*) n from public.orders o join customers as c on c.id = o.id group by 1, 2 order by n desc',
      'with recursive r (n) as (select 1 union all select n + 1 from r where n < 3), s as (select * from r) select s.n from s',
      'with orders as (select id as k from orders) select k from orders',
      'select c.id, l.total from customers c, lateral (select sum(id) total from orders where id = c.id) l',
      'select g, x.a, key from generate_series(1, 3) g, json_each($j), unnest(array[1]) with ordinality x (a, b)',
      'select c.relname, table_name from pg_class c, information_schema.tables',
      "select extract(year from at), at at time zone 'UTC' z, id::double precision, interval '1' day, date '2024-01-01' from orders",
      'select cast(id as numeric(8, 2)), make_interval(days => id), id is not distinct from größe, current_date from orders',
      'select rank() over (partition by status order by id rows between unbounded preceding and current row) from orders',
      'select sum(id) over w from orders window w as (partition by status) order by sum nulls last fetch first 1 rows only',
      'select percentile_cont(0.5) within group (order by id), count(*) filter (where status is null) from orders',
      'select id a from orders union select id from customers order by a',
      'select v.a, to_jsonb(o), o.xmin from (values (1)) v (a) left join (orders o cross join log_a) on true',
      'select distinct on (status) id from orders tablesample system (10) join customers using (id)',
      'select status from orders group by grouping sets ((status), ()) having count(*) > 1 limit all',
      "select trim(both 'x' from status), substring(status from 1 for 2), case when id > 1 then 1 else 0 end from orders",
    ];
    for (const sql of valid) assert.deepEqual(unknownIn(sql), [], sql);
    const mysql =
      'select sql_no_cache timestampdiff(day, at, now()) d, convert(id, char), at + interval 1 day, o.x from orders use index (a), other.t o';
    assert.deepEqual(unknownIn(mysql, 'mysql'), []);
  });

  it('finds unknown tables, aliases and columns', () => {
    assert.deepEqual(unknownIn('select x.id, o.staus, nme from orders o where dya > 1'), ['x', 'staus', 'nme', 'dya']);
    assert.deepEqual(unknownIn('select anything from ordrs'), ['ordrs']);
    assert.deepEqual(unknownIn('with a as (select id from orders) select a.status from a'), ['status']);
    check(entries('orders:\n  where: id in (select c.«unknown-sql-name|idd» from customers c where c.at < orders.at)'));
    check(entries('orders:\n  where: id in (select id from orders_2024)'));
  });

  it('completes in a query and in a subquery alike', () => {
    const labels = (text) => {
      const { files, metadata, cursor } = marked(entries(text), SHOP);
      return complete(files, metadata, cursor).items.map(({ label }) => label);
    };
    for (const start of ['q:\n  sql: ', 'orders:\n  where: id in (']) {
      assert.deepEqual(labels(`${start}select id from public.‸`), ['customers', 'orders', 'log_a', 'log_b']);
      assert.deepEqual(labels(`${start}select l.‸ from log_a l`), ['line', 'at']);
      assert.deepEqual(labels(`${start}select 1 from (select id k from orders) d where d.‸`), ['k']);
      assert.deepEqual(labels(`${start}select ‸ from log_a l`).slice(0, 2), ['line', 'at']);
    }
  });

  it('tells which fields are made from hidden ones', () => {
    const revealed = (sql, fields = 'a text, b text') => {
      const text = entries(`customers: { fields: { card: false } }\nq:\n  sql: ${sql}`);
      const { diagnostics } = analyse(
        { 'a.catalog.yaml': text },
        { shop: [...SHOP, recordedQuery('q', sql, fields)] },
      ).analysis;
      return diagnostics
        .map(({ code, message }) => (code === 'revealed-field' ? /`(\w+)`/.exec(message)[1] : message))
        .join();
    };
    assert.equal(revealed('select id a, count(*) b from customers where card is null group by 1'), '');
    assert.equal(revealed('select id a, null card from customers', 'a int, card text'), '');
    const second = [
      'select id a, card b from customers_2024',
      'select id a, upper(card) b from customers',
      'select id a, to_jsonb(c) b from customers c',
      'select id a, row(c.*) b from customers c',
      'select id a, c.to_jsonb b from customers c, unknown_table',
      'select id a, (select max(card) from customers) b from orders',
      'select id a, status b from orders union all select id, card from customers',
      'with t (a, b) as (select id, card from customers) select * from t',
      'with customers as (select id a, card b from customers) select * from customers',
      'select a, b from customers c (a, x, y, b)',
      'select id a, b from customers, unnest(array[card]) b',
      'select id a, v.b from customers, lateral (values (card)) v (b)',
    ];
    for (const sql of second) assert.match(revealed(sql), /^b($|,\D)/, sql);
    assert.equal(revealed('select * from customers', 'id int, name text, email text, card text, at text'), 'card');
    assert.equal(revealed('select id, upper(card) from customers', 'id int, upper text'), 'upper');
  });

  it('follows other names for a field, and refuses what it cannot follow', () => {
    const stored = [
      table('public.c', 'id integer, email text, ok text', { primaryKey: ['id'] }),
      table('public.parent', 'x text'),
      table('public.child', 'x text', { parents: [{ schema: 'public', name: 'parent' }] }),
    ];
    const isRefused = (kind, sql) => {
      const hidden = 'c: { fields: { email: false, id: { mask: permute } } }\nchild: { fields: { x: false } }';
      const files = { 'a.catalog.yaml': entries(`${hidden}\nq:\n  sql: ${sql}`) };
      const shop = { kind, objects: [...stored, recordedQuery('q', sql, 'r text')] };
      return analyse(files, { shop }).analysis.diagnostics.some(({ code }) => code === 'revealed-field');
    };
    const forward = (field) => `x as (select * from y), y as (select ${field} r from c) select * from x`;
    const refused = {
      sqlite: [
        ...['rowid', '_rowid_', 'OID', 'c.rowid', '"rowid"', "'c'.email", "c.'email'"].map(
          (it) => `select ${it} r from c`,
        ),
        "select email r from 'c'",
        "select d.email r from main.'c' 'd'",
        "select r from (select email 'r', ok r from c)",
        "with 'w'('r') as (select email from c) select r from w",
        'select "ok:1" r from (select ok, email ok from c)',
        'select d.rowid r from (c) d',
        `with ${forward('email')}`,
      ],
      mysql: ['select _rowid r from c', 'select c._rowid r from c'],
      postgres: [
        `with recursive ${forward('email')}`,
        'with "C" as (select 1 email) select email r from c',
        'select c.email r from (select 1 email) "C", c',
        'select x r from parent',
        'select email r from some_partition',
        'select most_common_vals r from pg_stats',
      ],
    };
    const allowed = {
      sqlite: [
        "select ok r from 'c'",
        'select rowid r from parent',
        "select 'email' r from c",
        `with ${forward('ok')}`,
      ],
      postgres: [`with recursive ${forward('ok')}`, 'select relname r from pg_class'],
    };
    for (const [kind, texts] of Object.entries(refused)) for (const sql of texts) assert.ok(isRefused(kind, sql), sql);
    for (const [kind, texts] of Object.entries(allowed)) for (const sql of texts) assert.ok(!isRefused(kind, sql), sql);
  });

  it("takes a system column's name for the field that an object has", () => {
    const { diagnostics } = analyse(
      { 'a.catalog.yaml': entries('t: { where: xmin > 1, fields: { XMin: { mask: blank } } }') },
      { shop: { kind: 'csv', objects: [table('public.t', 'id int, XMin int', { kind: 'file' })] } },
    ).analysis;
    assert.match(diagnostics.map(({ message }) => message).join(), /a filter uses it/);
  });

  it('marks a misplaced query, a taken name and an old record', () => {
    check(entries('"*": { «invalid-query|sql»: select 1 a }'));
    check(entries('«invalid-query|orders»: { sql: select 1 a }'));
    check(entries('«stale-query|q»: { sql: select 2 a }'), { shop: [recordedQuery('q', 'select 1 a', 'a int')] });
    check(entries('q: { sql: «invalid-query|select 1 a» }'), { shop: { kind: 'csv', objects: [] } });
  });

  it('lets globs match only `kinds`, and no query that has left the catalog', () => {
    const view = (name) => table(name, 'id int', { kind: 'view' });
    const shop = [SHOP[0], view('public.v'), view('public.w'), recordedQuery('q', 'select 1 a', 'a int')];
    const { all } = check(source('kinds: [table]\nobjects:\n  "*":\n  w:'), { shop });
    const enabled = all.filter((it) => it.enabled).map(({ metadata }) => metadata.name);
    assert.deepEqual(enabled, ['customers', 'w']);
    check(source('kinds: [«invalid-value|tabel»]'));
    const { files, metadata, cursor } = marked(source('kinds: [‸]'), SHOP);
    const offered = complete(files, metadata, cursor).items.map(({ label }) => label);
    assert.deepEqual(offered, ['table', 'view', 'materializedView']);
  });
});
