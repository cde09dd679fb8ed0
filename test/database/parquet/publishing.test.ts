import assert from 'node:assert/strict';
import { createProject } from '../../support/project';
import { runPyarrow } from '../../support/pyarrow';
import { filesCatalog } from '../../support/typed-files';

const TABLE = String.raw`
  create table t (id bigint primary key, small smallint, d numeric(12,2), wide numeric(40,3), n numeric, f float8, r real,
    v text, day date, at timestamptz, local timestamp, clock time, u uuid, b bytea, j jsonb, ok bool,
    list numeric[], words text[], span interval, ip inet);
  insert into t values (9007199254740993, -32768, -9999999999.99, -1e36, 0.000000000001, '-0', 0.5, E'é\n\\', '0001-01-01',
    '1969-12-31 23:59:59.999999+00', '9999-12-31 23:59:59.999999', '23:59:59.999999', '00000000-0000-0000-0000-0000000000ff',
    '\x00ff', '{"n": 1.000000000000000000001}', true, '{1.5,NULL}', '{}', '1 month -2 days 0.000001 s', '10.0.0.1');
  insert into t (id) values (1);
  insert into t (id, f, v) select n, 0, '' from generate_series(2, 100) as n`;

describe('publishing Parquet', () => {
  for (const [kind, top] of [
    ['a server', {}],
    ['the embedded database', { target: undefined }],
  ] as const) {
    it(`gives pyarrow the same types and values from ${kind}`, async () => {
      const project = await createProject(TABLE);
      project.catalog({ t: null }, {}, top);
      await project.load();
      await project.json('publish', 'shop.t', '--to', 'out.parquet');
      await project.json('publish', 'shop.t', '--to', 'none.parquet', '--where', 'id < 0');
      const printed = await runPyarrow(
        project.folder,
        `
import decimal
t = pq.read_table('out.parquet')
t.validate(full=True)
assert t.num_rows == 101 and set(t.to_pylist()[0].values()) == {1, None}
assert pq.read_table('none.parquet').num_rows == 0
assert pq.read_table('out.parquet', filters=[('d', '<', decimal.Decimal('0.00')), ('v', '>', 'z')]).num_rows == 1
for field in t.schema: print(field.name, field.type, ascii(str(t[field.name][-1].as_py())))`,
      );
      assert.deepEqual(printed.trim().split(/\r?\n/), [
        "id int64 '9007199254740993'",
        "small int16 '-32768'",
        "d decimal128(12, 2) '-9999999999.99'",
        `wide decimal256(40, 3) '-1${'0'.repeat(36)}.000'`,
        "n decimal128(38, 12) '1E-12'",
        "f double '-0.0'",
        "r float '0.5'",
        String.raw`v string '\xe9\n\\'`,
        "day date32[day] '0001-01-01'",
        "at timestamp[us, tz=UTC] '1969-12-31 23:59:59.999999+00:00'",
        "local timestamp[us] '9999-12-31 23:59:59.999999'",
        "clock time64[us] '23:59:59.999999'",
        "u extension<arrow.uuid> '00000000-0000-0000-0000-0000000000ff'",
        String.raw`b binary "b'\\x00\\xff'"`,
        `j extension<arrow.json> '{"n": 1.000000000000000000001}'`,
        "ok bool 'True'",
        `list list<element: decimal128(38, 9)> "[Decimal('1.500000000'), None]"`,
        "words list<element: string> '[]'",
        "span string 'P1M-2DT0.000001S'",
        "ip string '10.0.0.1'",
      ]);
    });
  }

  it('loads back equal, over several row groups', async () => {
    const project = await createProject(`${TABLE};
      insert into t (id, n, v, words) select n, n / 7.0, md5(n::text), array[n::text] from generate_series(101, 25000) as n`);
    project.catalog({ t: null });
    await project.load();
    await project.json('publish', 'shop.t', '--to', 'drops/back.parquet');
    assert.equal(
      (await runPyarrow(project.folder, "print(pq.ParquetFile('drops/back.parquet').num_row_groups)")).trim(),
      '2',
    );
    filesCatalog(project, { back: null });
    await project.load();
    const plain = 'id, small, d, wide, n, f::text, r, v, day, at, local, clock, u, b, j, ok';
    const differing = await project.target.query(`
      select ${plain}, to_jsonb(list), to_jsonb(words), span, ip from shop.t
      except select ${plain}, list, words, span::interval, ip::inet from shop.back`);
    assert.deepEqual(differing, []);
  });

  it("fails by name, and writes nothing, where Parquet can't hold a value", async () => {
    const project = await createProject(`
      create table t (id int primary key, n numeric, day date, at timestamp, grid int[], clock time);
      insert into t (id, n) values (1, 'NaN'), (2, 1e80); insert into t (id, day) values (3, '-infinity');
      insert into t (id, at) values (4, 'infinity'); insert into t (id, grid) values (5, '{{1},{2}}');
      insert into t (id, clock) values (6, '24:00')`);
    project.catalog({ t: null });
    await project.load();
    const faults = [
      /n has a numeric that is NaN/,
      /n has .* 76 digits/,
      /day has an infinite/,
      /at has .* infinite/,
      /grid has/,
      /clock has/,
    ];
    for (const [index, fault] of faults.entries()) {
      const result = await project.run('publish', 'shop.t', '--to', 'out.parquet', '--where', `id = ${index + 1}`);
      assert.equal(result.code, 1);
      assert.match(result.stderr, fault);
    }
    assert.deepEqual(
      project.files().filter((name) => /parquet|draft/.test(name)),
      [],
    );
  });
});
