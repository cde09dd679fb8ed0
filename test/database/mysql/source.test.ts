import assert from 'node:assert/strict';
import { openSource, runQuery } from '../../../server/src/db/connect';
import { readCopyText } from '../../../server/src/db/copy-text';
import type { MysqlEndpoint } from '../../../server/src/db/endpoint';
import type { ReadRequest, Source } from '../../../server/src/db/source';
import { closeMariaDbSessions, sharedMariaDb } from '../../support/mariadb-project';
import { until } from '../../support/until';

const ANY_TABLE = 'create table t (id int)';
const opened: Source[] = [];

async function setUp(sql: string) {
  const server = await sharedMariaDb();
  const { name: database, session } = await server.createDatabase();
  await session.query(sql);
  const place = { host: '127.0.0.1', port: server.port, database, options: {} };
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
    const { endpoint } = await setUp(`create table t (a int, b int comment 'second', v text, h int invisible default 4,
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

  it('reads the current rows of a system-versioned table, by its key', async () => {
    const { endpoint } = await setUp(`create table t (id int primary key, v text) with system versioning;
      insert into t values (1, 'old'); update t set v = 'new'`);
    const { object, read } = await open(endpoint);
    assert.deepEqual([object.primaryKey, await read()], [['id'], [['1', 'new']]]);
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
      "create table t (a int, b int); grant select (a), insert on t to partial identified by 'p'",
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
    const { endpoint, session } = await setUp("create view t as select seq, repeat('x', 1000) v from seq_1_to_200000");
    const { source, request, read } = await open(endpoint);
    await source.read(request, async (reading) => {
      await reading.data[Symbol.asyncIterator]().next();
      const blocked = "select 1 from information_schema.processlist where state = 'Writing to net' and time >= 1";
      await until('the server to wait', async () => (await session.query(blocked)).length);
      assert.ok(reading.rowsSoFar() < 2000);
    });
    assert.equal((await read({ condition: '(seq <= 3000)' })).length, 3000);
  });

  it('stops the statement on the server when it is aborted', async () => {
    const { endpoint, session } = await setUp('create table t (id int); insert into t values (1)');
    const control = new AbortController();
    const { read } = await open(endpoint, control.signal);
    const cancelled = assert.rejects(read({ condition: '(benchmark(1e12, md5(id)) = 0)' }), /cancelled/);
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
