import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import type { ReadRequest } from '../../../server/src/db/common/source';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeLogs, followed, LogReader } from '../../support/mariadb-log';
import { series } from '../../support/mariadb-project';
import { createProject } from '../../support/project';

const CHARSETS = {
  latin1: "'é€', x'81', 'plain'",
  dec8: "'Œ'",
  swe7: "'Åé'",
  koi8r: "'ключ'",
  sjis: "'表', x'815f'",
  ujis: "'鍵'",
  gbk: "'键'",
  big5: "'鍵'",
  euckr: "'키'",
  ucs2: "'a', 'ключ'",
  utf16: "'a😀'",
  utf16le: "'a😀'",
  utf32: "'a😀'",
  utf8mb3: "'ключ'",
};

const KEYS: Record<string, string> = {
  tinyint: '-128, 127',
  'tinyint unsigned': '0, 255',
  smallint: '-32768',
  'mediumint unsigned': '16777215',
  mediumint: '-8388608, -1',
  'int unsigned': '4294967295',
  'int(6) zerofill': '42',
  bigint: '-9223372036854775808, 9007199254740993',
  'bigint unsigned': '18446744073709551615, 18446744073709551614',
  'decimal(65,30)': `-${'9'.repeat(35)}.${'0'.repeat(29)}1, 0, 1000000000.000000001`,
  'decimal(4,4)': '-0.0001, 0.5',
  'decimal(18,0)': '-1, 999999999999999999',
  float: '1.1, -3.4e38, 1e-30, 16777216',
  double: '0.1, -1.7976931348623157e308, 1e21, 123456789.12345679, 1e-7',
  'bit(1)': '0, 1',
  'bit(10)': "b'1000000001', 2",
  'bit(64)': '18446744073709551615, 18446744073709551614',
  year: '0, 1901, 2155',
  date: "'0001-01-01', '2024-02-29', '9999-12-31'",
  datetime: "'1000-01-01 00:00:00', '9999-12-31 23:59:59'",
  'datetime(1)': "'2024-03-10 02:30:00.9'",
  'datetime(6)': "'2024-03-10 02:30:00.999999', '2024-03-10 02:30:00.000001'",
  timestamp: "'1970-01-01 00:00:01', '2024-11-03 05:30:00', '2024-11-03 06:30:00'",
  'timestamp(4)': "'2038-01-19 03:14:07.9999'",
  time: "'-838:59:59', '00:00:00', '100:00:01', '-00:01:00'",
  'time(2)': "'-00:00:00.01', '-01:00:00.99', '12:00:00.5'",
  'time(6)': "'-00:00:59.000001', '838:59:58.999999'",
  "enum('a,b', 'it''s', 'é')": "'a,b', 'it''s', 'é'",
  "enum('é', 'x') charset latin1": "'é', 'x'",
  "set('a', 'b', 'é')": "'', 'a,é', 'b'",
  "set('a', 'é') charset utf16": "'a,é'",
  'binary(4)': "x'00000000', x'ff000100', x'2020'",
  'varbinary(300)': "x'', x'00', x'5c27ff'",
  'char(100)': "'', ' a ', '😀'",
  'varchar(20)': "'a ', 'tab\\there', 'back\\\\slash', 'it''s', '\u{feff}b'",
  'char(4) charset utf32': "'a b'",
  ...Object.fromEntries(Object.entries(CHARSETS).map(([name, values]) => [`varchar(9) charset ${name}`, values])),
  ...(!ON_MYSQL && {
    uuid: "'123e4567-e89b-12d3-a456-426655440000', 'f81d4fae-7dec-41d0-a765-00a0c91e6bf6', '00000000-0000-0000-0000-000000000000'",
    inet4: "'10.0.0.0', '255.255.255.255'",
    inet6: "'::', '2001:db8::', '::ffff:1.2.3.4', '::1.2.3.4', '1:0:0:2::3'",
  }),
};

const TABLE = 'create table t (id int primary key, v text);';

describe('keys in the binary log', () => {
  afterEach(closeLogs);

  it('are the values that a read gives, and find their rows, for every type', async () => {
    const types = Object.keys(KEYS);
    const odd = `g geometry, y year, j json, ${ON_MYSQL ? 'e vector(2)' : 'e text compressed'}`;
    const tables = types.map(
      (type, n) => `create table t${n} (${odd}, k ${type}, n int default 7, primary key (k, n));`,
    );
    const { reader, after } = await followed(tables.join(''));
    const inserts = Object.values(KEYS).map((values, n) => {
      const rows = values.split(', ').map((value) => `(point(1, 2), 2000, '[1]', x'3132333435363738', ${value})`);
      return `insert into t${n} (g, y, j, e, k) values ${rows.join()};`;
    });
    const logged = await after(inserts.join(''));
    const { target } = await createProject();
    for (const { object, key } of reader.objects) {
      const type = types[Number(object.name.slice(1))];
      const found = logged[object.name];
      assert.ok(Array.isArray(found), `${type}: ${found}`);
      const canonical = async (values: string[]) => {
        const sql = `select format('%s', v::${key[0]?.targetType}) from unnest($1::text[]) v order by 1`;
        return (await target.query(sql, [values])).flat() as string[];
      };
      const read = async (keys?: ReadRequest['keys']) => {
        const request = {
          object,
          fields: key.slice(0, 1),
          descendants: [],
          options: {},
          format: 'text' as const,
          keys,
        };
        const lines = (await reader.source.read(request, ({ data }) => text(data))).split('\n').slice(0, -1);
        return canonical(lines.map((line) => line.replace(/\\(.)/g, (_, it) => (it === 't' ? '\t' : it))));
      };
      const [all, given] = [await read(), found.map((it) => it.slice(0, -2))];
      assert.deepEqual([type, await canonical(given)], [type, all]);
      for (const values of [given, all]) {
        assert.deepEqual([type, await read({ fields: key, values: values.map((it) => [it, '7']) })], [type, all]);
        assert.deepEqual(
          [type, await read({ fields: key.slice(0, 1), values: values.map((it) => [it]) })],
          [type, all],
        );
      }
    }
  });

  it('give way to a whole read where they could not be looked up', async () => {
    const odd = {
      date: "'2024-00-00'",
      timestamp: '0',
      'varchar(5)': "'a\\0'",
      'varchar(5) charset cp932': "x'8790'",
      'varchar(5) charset cp1250': "x'81'",
    };
    const { after } = await followed(
      Object.keys(odd)
        .map((type, n) => `create table t${n} (k ${type} primary key);`)
        .join(''),
    );
    const logged = await after(
      Object.values(odd)
        .map((value, n) => `insert into t${n} values (${value});`)
        .join(''),
    );
    for (const n of Object.keys(odd).keys()) assert.match(String(logged[`t${n}`]), /can't be looked up/);
  });

  for (const image of ['FULL', 'NOBLOB', 'MINIMAL']) {
    it(`are the old and the new one of an update, under binlog_row_image ${image}`, async () => {
      const { after } = await followed(`create table t (b blob, x int, y varchar(5), v int, primary key (y, x));
        insert into t values ('b', 1, 'a', 0), ('b', 2, 'a', 0), (null, 3, 'a', 0), ('b', 4, 'a', 0)`);
      const logged = await after(`set binlog_row_image = ${image}; update t set x = 9 where x = 1;
        update t set v = 1 where x = 2; delete from t where x = 3; insert into t (x, y) values (5, 'b')`);
      assert.deepEqual(logged, { t: ['a|1', 'a|2', 'a|3', 'a|9', 'b|5'] });
    });
  }

  it('give way to a whole read where a minimal image lacks them', async () => {
    const { after } = await followed(`create table t (id int primary key, code int not null unique, v int);
      create table d (id int primary key default 1); insert into t values (1, 10, 0)`);
    assert.deepEqual(await after('update t set v = 1'), { t: ['10'] });
    const logged = await after('set binlog_row_image = MINIMAL; update t set v = 2; insert into d values ()');
    assert.match(String(logged.t), /binlog_row_image = FULL/);
    assert.match(String(logged.d), /^1$|binlog_row_image = FULL/);
  });

  it('come out of compressed events and transactions', async () => {
    const { session, after } = await followed(TABLE);
    const compress = ON_MYSQL ? 'binlog_transaction_compression' : 'global log_bin_compress';
    await session.query(`set ${compress} = on`);
    try {
      const many = await after(`insert into t select seq, repeat(sha2(seq, 256), 5) from (${series(5000)}) s`);
      assert.equal(many.t?.length, 5000);
      const logged = await after(`begin; update t set v = repeat('x', 3000000), id = 0 where id = 1;
        delete from t where id = 2; commit`);
      assert.deepEqual(logged, { t: ['0', '1', '2'] });
      assert.match(String((await after(`truncate /* ${'long '.repeat(99)} */ t`)).t), /TRUNCATE/);
    } finally {
      await session.query(`set ${compress} = off`);
    }
  });

  it('come out of an event that takes several packets', async () => {
    const { after } = await followed('create table t (v longblob, id int primary key)');
    assert.deepEqual(await after("insert into t values (repeat('x', 9000000), 1); update t set id = 2"), {
      t: ['1', '2'],
    });
  });

  it('come out of partitions and of partial JSON updates', async () => {
    const { after } =
      await followed(`create table t (a json, b json, id int primary key) partition by hash (id) partitions 3;
      insert into t select '{"x": "a long text", "y": 1}', '[1]', seq from (${series(4)}) s`);
    const partial = ON_MYSQL ? "set binlog_row_value_options = 'PARTIAL_JSON';" : '';
    const logged = await after(`${partial} update t set a = json_set(a, '$.y', 2), id = id + 10 where id < 3;
      set binlog_row_image = MINIMAL; update t set a = json_set(a, '$.y', 3) where id in (3, 4)`);
    assert.deepEqual(logged, { t: ['1', '11', '12', '2', '3', '4'] });
  });

  it("follow each object's own position, across files with and without checksums", async () => {
    const { session, reader, after } = await followed(`${TABLE} create table u like t`);
    await session.query(
      `insert into t values (1, ''); insert into u values (1, ''); set global binlog_checksum = NONE`,
    );
    assert.deepEqual(await reader.next('t'), { t: ['1'] });
    const [ahead = 0, behind = 0] = (await reader.log.standing([...reader.positions.values()].map(String))).lagBytes;
    assert.ok(behind > ahead + 100, `${behind} and ${ahead}`);
    const logged = await after(`insert into t values (2, ''); set global binlog_checksum = CRC32;
      insert into u values (3, ''); flush binary logs`);
    assert.deepEqual([logged, await reader.next()], [{ t: ['2'], u: ['1', '3'] }, {}]);
  });

  it('stop when the engine has had enough, and at an abort', async () => {
    const { server, database, session, reader } = await followed(TABLE);
    await session.query(`insert into t select seq, repeat('x', 200) from (${series(30_000)}) s`);
    const objects = reader.objects.map((it) => ({ ...it, since: reader.positions.get('t') }));
    let count = 0;
    const read = await reader.log.read(objects, () => ++count < 10);
    reader.positions.set('t', read.objects[0]?.position);
    assert.deepEqual([count, await reader.next()], [10, {}]);

    const abort = new AbortController();
    const { log } = await LogReader.open(server, database, server.login, abort.signal);
    await assert.rejects(
      log.read(objects, () => (abort.abort(), true)),
      /cancelled/i,
    );
  });

  it('reach several readers at once, of which none evicts another', async () => {
    const { server, database, session, reader } = await followed(TABLE);
    await session.query(`insert into t select seq, repeat('x', 500) from (${series(30_000)}) s`);
    const readers = await Promise.all([1, 2, 3].map(() => LogReader.open(server, database)));
    for (const { positions } of readers) positions.set('t', reader.positions.get('t'));
    const logged = await Promise.all(readers.map((it) => it.next()));
    assert.deepEqual(
      logged.map(({ t }) => t?.length),
      [30_000, 30_000, 30_000],
    );
  });
});
