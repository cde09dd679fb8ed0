import assert from 'node:assert/strict';
import { readCopyText } from '../../../server/src/db/common/copy-text';
import type { ReadRequest, Source } from '../../../server/src/db/common/source';
import { openSource, runQuery } from '../../../server/src/db/connect';
import type { MysqlEndpoint } from '../../../server/src/db/mysql/endpoint';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeMariaDbSessions, series, sharedMariaDb } from '../../support/mariadb-project';
import { until } from '../../support/until';

const ANY_TABLE = 'create table t (id int)';
const opened: Source[] = [];

async function setUp(sql: string) {
  const server = await sharedMariaDb();
  const { name: database, session } = await server.createDatabase();
  await session.query(sql);
  const place = { host: '127.0.0.1', port: server.port, database, options: server.options };
  const endpoint: MysqlEndpoint = { kind: 'mysql', name: 'shop', ...place, ...server.login };
  return { server, session, endpoint };
}

async function open(endpoint: MysqlEndpoint, signal?: AbortSignal) {
  const source = await openSource(endpoint, { signal });
  opened.push(source);
  const description = await source.describe();
  const object = description.metadata.objects[0]!;
  const request: ReadRequest = { object, fields: object.fields, descendants: [], options: {}, format: 'text' };
  const read = (more: Partial<ReadRequest> = {}) =>
    source.read({ ...request, ...more }, ({ data }) => readCopyText(data));
  return { source, description, object, request, read };
}

describe('a MariaDB source', () => {
  afterEach(async () => {
    await Promise.all(opened.splice(0).map((source) => source.close()));
    await closeMariaDbSessions();
  });

  it('describes keys, comments, estimates, and invisible and generated fields', async () => {
    const { endpoint } = await setUp(`create table t (a int, b int comment 'second', v text, h int default 4 invisible,
        g int as (a + b), primary key (b, a), unique (v(3)), unique (b, a), key (h)) comment 'things';
      insert into t (a, b, v) values (1, 2, 'x'); analyze table t; create view w as select a from t`);
    const { description, object, read } = await open(endpoint);
    const { fields, ...rest } = object;
    const keys = { primaryKey: ['b', 'a'], uniqueKeys: [['v']] };
    assert.deepEqual(rest, { name: 't', kind: 'table', estimatedRows: 1, comment: 'things', ...keys });
    assert.equal(fields[1]?.comment, 'second');
    assert.equal(description.metadata.objects[1]?.kind, 'view');
    assert.deepEqual(await read(), [['1', '2', 'x', '4', '3']]);
  });

  if (!ON_MYSQL) {
    it('reads the current rows of a system-versioned table, by its key', async () => {
      const { endpoint } = await setUp(`create table t (id int primary key, v text) with system versioning;
      insert into t values (1, 'old'); update t set v = 'new'`);
      const { object, read } = await open(endpoint);
      assert.deepEqual([object.primaryKey, await read()], [['id'], [['1', 'new']]]);
    });
  } else {
    it('takes a generated invisible primary key and an invisible index for keys, and none on an expression', async () => {
      const { endpoint } = await setUp(`set sql_generate_invisible_primary_key = on;
      create table t (a int, b int, unique (a) invisible, unique ((b + 1))); insert into t values (7, 8)`);
      const { object, read } = await open(endpoint);
      assert.deepEqual(
        [object.primaryKey, object.uniqueKeys, await read()],
        [['my_row_id'], [['a']], [['1', '7', '8']]],
      );
    });

    it("logs in for the first time by socket, or with the server's key, and otherwise says how to", async () => {
      const { endpoint, server } = await setUp(`${ANY_TABLE}; create user near identified by 'p', far identified by 'p';
      grant select on t to near, far`);
      const [near, far] = [
        { ...endpoint, user: 'near', password: 'p' },
        { ...endpoint, user: 'far', password: 'p' },
      ];
      await assert.rejects(open({ ...far, options: {} }), /use TLS, or set `server_public_key`/);
      assert.equal((await open(far)).object.name, 't');
      assert.equal((await open({ ...near, options: {}, socket: server.socket })).object.name, 't');
    });

    it('reads and shows JSON, and a vector as its bytes', async () => {
      // Before 9 there is no vector type; the server runs a comment only from the version that it names.
      const { endpoint } = await setUp(`create table t (j json, v binary(8));
      alter table t comment '' /*!90000 , modify v vector(2) */;
      insert into t values ('{"b": 1.5, "a": [18446744073709551615]}', x'0000803f000020c0')`);
      const { object, read } = await open(endpoint);
      const row = ['{"a": [18446744073709551615], "b": 1.5}', '\\x0000803f000020c0'];
      assert.deepEqual(
        object.fields.map(({ targetType }) => targetType),
        ['json', 'bytea'],
      );
      assert.deepEqual(await read(), [row]);
      assert.deepEqual(await read({ page: { orderBy: [], offset: 0, limit: 1, characters: 99 } }), [row]);
      assert.deepEqual((await runQuery(endpoint, 'table t')).rows, [[row[0], '0x0000803f000020c0']]);
    });
  }

  it('tells when the oldest open transaction began, whatever the zone of the server', async () => {
    const { endpoint, session } = await setUp('create table t (id int)');
    const before = Date.now();
    await session.query('begin; insert into t values (1)');
    const after = Date.now();
    await session.query('do sleep(3)');
    const { source, request } = await open(endpoint);
    const clock = await source.read({ ...request, watermark: { field: request.fields[0]! } }, async (reading) => {
      await readCopyText(reading.data);
      return reading.clock;
    });
    const oldest = Date.parse(clock?.oldestOpen ?? '');
    assert.ok(before - 2000 <= oldest && oldest <= after, clock?.oldestOpen);
  });

  it("reads by the privileges of the login's default role", async () => {
    const { endpoint } = await setUp(`create table t (id int); insert into t values (1); create role reading;
      grant select on t to reading; create user staff identified by 'p'; grant reading to staff;
      set default role reading ${ON_MYSQL ? 'to' : 'for'} staff`);
    const { description, object, read } = await open({ ...endpoint, user: 'staff', password: 'p' });
    assert.deepEqual([description.live.get(object)?.denied, await read()], [undefined, [['1']]]);
  });

  it("names the server's zone as PostgreSQL takes it", async () => {
    const { endpoint, session } = await setUp(`${ANY_TABLE}; set global time_zone = '+05:30'`);
    const fixed = await open(endpoint).finally(() => session.query('set global time_zone = system'));
    assert.equal(fixed.description.timezone, 'UTC-05:30');
    assert.equal((await open(endpoint)).description.timezone, 'America/New_York');
  });

  it('has one identity by port and by socket, and another for another database', async () => {
    const [{ endpoint, server }, other] = [await setUp(ANY_TABLE), await setUp(ANY_TABLE)];
    const identity = async (at: MysqlEndpoint) => (await open(at)).source.identity();
    assert.equal(await identity(endpoint), await identity({ ...endpoint, socket: server.socket }));
    assert.notEqual(await identity(endpoint), await identity(other.endpoint));
  });

  it('says which fields a login may not read', async () => {
    const { endpoint } = await setUp(
      "create table t (a int, b int); create user partial identified by 'p'; grant select (a), insert on t to partial",
    );
    const { description, object } = await open({ ...endpoint, user: 'partial', password: 'p' });
    const { fields, remedy = '' } = description.live.get(object)?.denied ?? {};
    assert.deepEqual(fields, ['b']);
    assert.match(remedy, /GRANT SELECT ON `t` TO 'partial'@'%'/);
  });

  it('reads a page in order, cut short, with a NUL made visible', async () => {
    const { endpoint } = await setUp(
      "create table t (id int, v text); insert into t values (3, 'c'), (2, 'b\\0bbb'), (1, 'a'), (4, 'd')",
    );
    const page = { orderBy: ['id'], offset: 1, limit: 2, characters: 3 };
    assert.deepEqual(await (await open(endpoint)).read({ page }), [
      ['2', 'b␀b'],
      ['3', 'c'],
    ]);
  });

  it('reads from its snapshot, and refuses a field that was retyped meanwhile', async () => {
    const { endpoint, session } = await setUp('create table t (id int); insert into t values (1)');
    const { source, request, read } = await open(endpoint);
    const rows = await source.read(request, async ({ data }) => {
      await session.query('insert into t values (2)');
      return readCopyText(data);
    });
    assert.deepEqual(rows, [['1']]);
    await session.query('alter table t modify id text');
    await assert.rejects(read(), /has just changed: field "id" went from int/);
  });

  it('holds the server back for a slow reader, and reads again after a read that was left', async () => {
    const { endpoint, session } = await setUp(`create table n as ${series(200_000)};
      create view a as select seq, repeat('x', 1000) v from n`);
    const { source, request, read } = await open(endpoint);
    await source.read(request, async (reading) => {
      await reading.data[Symbol.asyncIterator]().next();
      const blocked = `select 1 from information_schema.processlist
        where state in ('Writing to net', 'Sending to client') and time >= 1`;
      await until('the server to wait', async () => (await session.query(blocked)).length);
      assert.ok(reading.rowsSoFar() < 2000);
    });
    assert.equal((await read({ condition: '(seq <= 3000)' })).length, 3000);
  });

  it('stops the statement on the server when it is aborted', async () => {
    const { endpoint, session } = await setUp('create table t (id int); insert into t values (1)');
    const control = new AbortController();
    const { read } = await open(endpoint, control.signal);
    const cancelled = assert.rejects(read({ condition: '(benchmark(1e12, sha2(id, 256)) = 0)' }), /cancelled/);
    const running = async () =>
      (await session.query("select 1 from information_schema.processlist where info like 'select `id`%'")).length;
    await until('the read', running);
    control.abort();
    await cancelled;
    await until('the read to stop', async () => (await running()) === 0);
  });

  it('explains a failure to connect, without the password', async () => {
    const { endpoint } = await setUp(ANY_TABLE);
    await assert.rejects(open({ ...endpoint, password: 'sesame' }), /^(?!.*sesame).*Access denied.*Check the user/);
    await assert.rejects(open({ ...endpoint, database: 'nowhere' }), /Unknown database.*Check the database's name/);
    await assert.rejects(open({ ...endpoint, options: { sslmode: 'require' } }), /does not offer TLS/);
  });

  it('runs a query that reads, and no other', async () => {
    const { endpoint, session } =
      await setUp(`create table t (id bigint, b blob); insert into t values (9007199254740993, x'ff');
      create function wipe() returns int begin delete from t; return 1; end`);
    const { rows } = await runQuery(endpoint, "select id, b, ';?' from t; -- all");
    assert.deepEqual(rows, [['9007199254740993', '0xff', ';?']]);
    for (const sql of ['delete from t', 'drop table t', 'select 1; delete from t', 'select wipe()']) {
      await assert.rejects(runQuery(endpoint, sql), /read-only|only read/);
    }
    assert.deepEqual(await session.query('select count(*) from t'), [['1']]);
  });
});
