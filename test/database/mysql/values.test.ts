import assert from 'node:assert/strict';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { changes } from '../../support/project';

const same = (...values: string[]) => values.map((value) => [`'${value}'`, value]);
const WIDEST = `${'9'.repeat(35)}.${'9'.repeat(30)}`;
const LONGEST_TIME = ON_MYSQL ? '838:59:59' : '838:59:59.999999';

const MARIADB_TYPES = {
  uuid: same('123e4567-e89b-12d3-a456-426614174000'),
  inet4: same('255.255.255.255'),
  inet6: same('2001:db8::1', '::ffff:1.2.3.4'),
};

/** By type, pairs of a literal and the text that PostgreSQL prints for it. */
const EXTREMES: Record<string, string[][]> = {
  'tinyint(1)': same('3', '-2', '-128', '127'),
  'tinyint unsigned': same('255'),
  smallint: same('-32768', '32767'),
  'smallint unsigned': same('65535'),
  mediumint: same('-8388608'),
  'mediumint unsigned': same('16777215'),
  int: same('-2147483648', '2147483647'),
  'int(8) zerofill': same('42', '4294967295'),
  bigint: same('-9223372036854775808', '9223372036854775807', '9007199254740992', '9007199254740993'),
  'bigint unsigned': same('18446744073709551615'),
  'decimal(65,30)': same(WIDEST, `-${WIDEST}`),
  'decimal(6,2) zerofill': same('1.50'),
  float: [...same('1.2345678', '0.1', '1e-45', '-1.1754944e-38'), ['3.4028234e38', '3.4028235e+38']],
  'float(7,2)': same('12345.67'),
  double: same('1.7976931348623157e+308', '5e-324', '0.30000000000000004'),
  'bit(1)': [['1', '1']],
  'bit(10)': [['5', '0000000101']],
  'bit(64)': [['18446744073709551615', '1'.repeat(64)]],
  year: [...same('1901', '2155'), ['0', '0']],
  'time(6)': same(`-${LONGEST_TIME}`, LONGEST_TIME, '-00:00:00.000001'),
  date: same('0001-01-01', '0005-01-02', '9999-12-31', '2000-02-29'),
  'datetime(6)': same('9999-12-31 23:59:59.999999', '2025-03-30 02:30:00', '2025-03-09 02:30:00'),
  'timestamp(6) null': ['1970-01-01 00:00:01', '2038-01-19 03:14:07.999999'].map((at) => [`'${at}'`, `${at}+00`]),
  'char(5)': same('ab', ''),
  'varchar(3)': same('😀😀😀', 'a  '),
  text: [...same(''), ["'\\\\N'", '\\N'], ["'\\\\.'", '\\.'], ["'a\\tb\\r\\n'", 'a\tb\r\n']],
  tinytext: same('x'.repeat(251)),
  mediumtext: [["repeat('é', 40000)", 'é'.repeat(40_000)]],
  'text charset latin1': same('größe €'),
  'text charset cp1251': same('да?'),
  'text charset sjis': same('表'),
  'text charset utf16': same('😀'),
  "enum('m,l','x(2)')": [...same('m,l', 'x(2)'), ["'bad'", '']],
  "set('a','b')": same('a,b', ''),
  json: [...same('{"n": 9007199254740993}', 'null', '"😀"'), [`'"\\\\u0000"'`, '"\\u0000"']],
  'binary(3)': [["x'01'", '\\x010000']],
  'varbinary(3)': [["x'00'", '\\x00']],
  blob: [
    ["x'00ff5c0a0d80'", '\\x00ff5c0a0d80'],
    ["''", '\\x'],
  ],
  geometry: [["st_geomfromtext('point(1 2)', 3857)", '\\x110f00000101000000000000000000f03f0000000000000040']],
  ...(!ON_MYSQL && MARIADB_TYPES),
};

describe('values from MariaDB', () => {
  afterEach(closeMariaDbSessions);

  it('carries every type at its extremes, with client and servers in three time zones', async () => {
    const types = Object.entries(EXTREMES);
    const { project, source } = await mariaDbProject(
      `create table t (id int primary key, ${types.map(([type], i) => `c${i} ${type}`).join()})`,
    );
    const ids = [0, 1, 2, 3, 4, 5];
    const tuples = ids.map((id) => `(${id}, ${types.map(([, values]) => values[id]?.[0] ?? 'null').join()})`);
    await source.query(`insert into t values ${tuples.join()}`);
    await project.target.query(`alter database ${project.target.name} set timezone = 'Asia/Kathmandu'`);
    project.env.TZ = 'Europe/Berlin';
    project.catalog({ t: {} });
    await project.load();
    const rows = await project.target.query(`select ${types.map((_, i) => `c${i}`).join()} from shop.t order by id`);
    for (const [i, [type, values]] of types.entries()) {
      assert.deepEqual([type, rows.map((row) => row[i])], [type, ids.map((id) => values[id]?.[1] ?? null)]);
    }
    assert.deepEqual(changes(await project.load()), {});
  });

  it('carries a row that takes several packets', async () => {
    const { project, source } = await mariaDbProject(`create table t (id int primary key, v longblob, w longtext);
      insert into t values (1, repeat(x'00ff', 9000000), repeat('\\\\', 70000)), (2, '', '')`);
    project.catalog({ t: {} });
    await project.load();
    assert.deepEqual(
      await project.rows('t', `id, encode(sha256(v), 'hex'), encode(sha256(convert_to(w, 'UTF8')), 'hex')`),
      await source.query('select id, sha2(v, 256), sha2(w, 256) from t'),
    );
  });

  it('makes zero, partly zero and invalid dates NULL, and counts them', async () => {
    const { project } = await mariaDbProject(`set sql_mode = 'ALLOW_INVALID_DATES';
      create table t (id int primary key, v date not null, at timestamp not null);
      insert into t values (1, '0000-00-00', 0), (2, '2024-06-00', 0), (3, '1900-02-29', 0), (4, '0000-01-02', 0),
        (5, '0005-01-02', '2024-01-01')`);
    project.catalog({ t: {} });
    assert.deepEqual((await project.load()).warnings, [
      '4 zero or invalid dates in "v" became NULL.',
      '4 zero or invalid dates in "at" became NULL.',
    ]);
    assert.deepEqual(await project.target.query('select id, v, at from shop.t where v is not null or at is not null'), [
      ['5', '0005-01-02', '2024-01-01 00:00:00+00'],
    ]);
  });

  it('rejects text with a NUL or with no Unicode form, by table, key and field, and keeps its target row', async () => {
    const { project, source } = await mariaDbProject(`
      create table t (id int primary key, v text, w text charset cp1250); insert into t values (7, 'a', '?'), (8, 'b', '')`);
    project.catalog({ t: {} });
    await project.load();
    await source.query("update t set v = 'a\\0b' where id = 7; insert into t values (9, 'c', x'81')");
    const error = await project.loadError();
    for (const part of [/\(id\) = \(7\)/, /"v"/, /NUL/]) assert.match(error, part);
    project.catalog({ t: { rejectionThreshold: 2 } });
    const { name, rejected } = await project.load();
    assert.deepEqual([name, rejected], ['shop.t', 2]);
    assert.deepEqual(await project.rows(), [
      ['7', 'a'],
      ['8', 'b'],
    ]);
  });

  it('follows an added, a renamed and a widened field', async () => {
    const { project, source } = await mariaDbProject(
      "create table t (id int primary key, v text, price int); insert into t values (1, 'a', 5)",
    );
    project.catalog({ t: {} });
    await project.load();
    await source.query(`alter table t add tier varchar(9) default 'basic', change v label text, modify price decimal(8,2);
      update t set price = 5.75`);
    await project.load();
    assert.deepEqual(await project.rows('t', 'tier, label, price'), [['basic', 'a', '5.75']]);
  });
});
