import assert from 'node:assert/strict';
import { objectNamed } from '../../support/project';
import { runPyarrow } from '../../support/pyarrow';
import { filesCatalog, filesProject, loadedColumns } from '../../support/typed-files';

describe('Parquet written by pyarrow', () => {
  it('loads each type value for value', async () => {
    const project = await filesProject({ t: null, old: null, empty: null });
    await runPyarrow(
      project.folder,
      String.raw`
from decimal import Decimal as D
import uuid
a = pa.array
t = pa.table({
  'id': [1, 2, 3],
  'i8': a([-128, 127, None], pa.int8()), 'i64': [-2**63, 2**63 - 1, None],
  'u32': a([0, 2**32 - 1, None], pa.uint32()), 'u64': a([0, 2**64 - 1, None], pa.uint64()),
  'd': a([D('-0.01'), D('9999999.99'), None], pa.decimal128(9, 2)),
  'wide': a([D('-' + '9' * 50 + '.5'), D('0.1'), None], pa.decimal256(51, 1)),
  'f': [-0.0, float('nan'), float('-inf')], 'f32': a([0.1, 3.4028235e38, 1e-45], pa.float32()),
  'us': a([-1, 2**53 + 1, None], pa.timestamp('us', 'Europe/Berlin')), 'ns': a([-1000, 1000, None], pa.timestamp('ns')),
  'day': a([-719163, 2932897, -2440588], pa.date32()), 'clock': a([0, 86399999999, None], pa.time64('us')),
  'u': a([uuid.UUID(int=255).bytes, None, None], pa.uuid()), 'b': [b'\0\xff', b'', None],
  's': ['\ufeff\t\\é\ufffd', '', None], 'nothing': pa.nulls(3), 'j': a(['{"n":1.10}', 'null', None], pa.json_()),
  'list': [[[2**63 - 1, None], [], None], [], None],
  'struct': a([{'__proto__': D('1.10'), 'at': 1, 'f': float('nan')}, {}, None],
    pa.struct([('__proto__', pa.decimal128(30, 2)), ('at', pa.timestamp('ns')), ('f', pa.float64())])),
  'map': a([[(1, 'a'), (2, None)], [], None], pa.map_(pa.int32(), pa.string())),
})
pq.write_table(t, 'drops/t.parquet')
pq.write_table(t.slice(0, 0), 'drops/empty.parquet')
pq.write_table(pa.table({'id': [1, 2], 'at': a([-1, 253402300799999999], pa.timestamp('us')), 'd': t['d'][:2]}),
  'drops/old.parquet', use_deprecated_int96_timestamps=True, store_decimal_as_integer=True)`,
    );
    await project.json('load');
    const expected = {
      i8: ['smallint', '-128', '127', null],
      i64: ['bigint', '-9223372036854775808', '9223372036854775807', null],
      u32: ['bigint', '0', '4294967295', null],
      u64: ['numeric(20,0)', '0', '18446744073709551615', null],
      d: ['numeric(9,2)', '-0.01', '9999999.99', null],
      wide: ['numeric(51,1)', `-${'9'.repeat(50)}.5`, '0.1', null],
      f: ['double precision', '-0', 'NaN', '-Infinity'],
      f32: ['real', '0.1', '3.4028235e+38', '1e-45'],
      us: ['timestamp with time zone', '1969-12-31 23:59:59.999999+00', '2255-06-05 23:47:34.740993+00', null],
      ns: ['timestamp without time zone', '1969-12-31 23:59:59.999999', '1970-01-01 00:00:00.000001', null],
      day: ['date', '0001-12-31 BC', '10000-01-01', '4714-11-24 BC'],
      clock: ['time without time zone', '00:00:00', '23:59:59.999999', null],
      u: ['uuid', '00000000-0000-0000-0000-0000000000ff', null, null],
      b: ['bytea', '\\x00ff', '\\x', null],
      s: ['text', '\ufeff\t\\é\ufffd', '', null],
      nothing: ['text', null, null, null],
      j: ['jsonb', '{"n": 1.10}', 'null', null],
      list: ['jsonb', '[[9223372036854775807, null], [], null]', '[]', null],
      struct: [
        'jsonb',
        '{"f": "NaN", "at": "1970-01-01T00:00:00.000000001", "__proto__": 1.10}',
        '{"f": null, "at": null, "__proto__": null}',
        null,
      ],
      map: ['jsonb', '{"1": "a", "2": null}', '{}', null],
    };
    assert.deepEqual(await loadedColumns(project, 't'), expected);
    const types = Object.entries(expected).map(([name, [type]]) => [name, [type]]);
    assert.deepEqual(await loadedColumns(project, 'empty'), Object.fromEntries(types));
    assert.deepEqual(await loadedColumns(project, 'old'), {
      at: ['timestamp without time zone', '1969-12-31 23:59:59.999999', '9999-12-31 23:59:59.999999'],
      d: ['numeric(9,2)', '-0.01', '9999999.99'],
    });
  });

  it('reads each codec, encoding and kind of page', async () => {
    const project = await filesProject({ t: { options: { files: '*.parquet' } } });
    await runPyarrow(
      project.folder,
      `
ids = range(1500)
t = pa.table({'id': ids, 's': [f'v{n % 700}' if n % 7 else None for n in ids], 'f': [n / 4 for n in ids],
  'ok': [n % 3 == 0 for n in ids], 'l': [[{'n': k} for k in range(n % 5)] for n in ids]})
for version in ['1.0', '2.0']:
  small = dict(data_page_version=version, data_page_size=200, write_batch_size=50, row_group_size=1000, write_page_checksum=True)
  for codec in ['none', 'snappy', 'gzip', 'brotli', 'zstd', 'lz4']:
    pq.write_table(t, f'drops/{codec}{version}.parquet', compression=codec, dictionary_pagesize_limit=2000, **small)
  for text in ['DELTA_BYTE_ARRAY', 'DELTA_LENGTH_BYTE_ARRAY']:
    pq.write_table(t, f'drops/{text}{version}.parquet', use_dictionary=False, **small,
      column_encoding={'id': 'DELTA_BINARY_PACKED', 's': text, 'f': 'BYTE_STREAM_SPLIT', 'ok': 'RLE'})`,
    );
    await project.load();
    const right = await project.target.query(`
      select count(*)::int, count(distinct (_file, id))::int from shop.t
      where s is not distinct from case when id % 7 > 0 then 'v' || id % 700 end and f = id / 4.0 and ok = (id % 3 = 0)
        and _line = id + 1
        and l = (select coalesce(jsonb_agg(jsonb_build_object('n', k)), '[]') from generate_series(0, id % 5 - 1) as k)`);
    assert.deepEqual(right.flat().map(Number), [24_000, 24_000]);
  });

  it("rejects by name what PostgreSQL can't hold, and keeps nanoseconds as text", async () => {
    const faults = {
      ns: /microseconds.*type: text/,
      far: /range of dates/,
      nul: /NUL/,
      bytes: /Unicode/,
      map: /no key is repeated/,
    };
    const project = await filesProject(Object.fromEntries(Object.keys(faults).map((name) => [name, null])));
    await runPyarrow(
      project.folder,
      String.raw`
for name, v in dict(ns=pa.array([0, 1], pa.timestamp('ns')), far=pa.array([0, -2440589], pa.date32()), nul=[['a'], ['\0']],
    bytes=pa.array([b'a', b'\xff']).view(pa.string()),
    map=pa.array([[], [('k', 1), ('k', 2)]], pa.map_(pa.string(), pa.int8()))).items():
  pq.write_table(pa.table({'id': [1, 2], 'v': v}), f'drops/{name}.parquet')`,
    );
    const run = await project.failedRun();
    for (const [name, fault] of Object.entries(faults)) {
      assert.match(objectNamed(run, name).error ?? '', new RegExp(`${name}.parquet, row 2`));
      assert.match(objectNamed(run, name).error ?? '', fault);
    }
    filesCatalog(project, { ns: { fields: { v: { type: 'text' } } }, nul: { fields: { v: false } } });
    await project.json('load');
    assert.deepEqual(await loadedColumns(project, 'ns'), {
      v: ['text', '1970-01-01 00:00:00', '1970-01-01 00:00:00.000000001'],
    });
  });

  it('refuses a file that is cut short, damaged, encrypted or past the limit', async () => {
    const faults = {
      cut: /cut short/,
      flipped: /damaged in field id.*checksum/,
      secret: /encrypted/,
      huge: /more than 256 MB/,
    };
    const project = await filesProject(Object.fromEntries(Object.keys(faults).map((name) => [name, null])));
    await runPyarrow(
      project.folder,
      `
pq.write_table(pa.table({'id': range(1000)}), 'whole', write_page_checksum=True)
whole = open('whole', 'rb').read()
open('drops/cut.parquet', 'wb').write(whole[:-20])
open('drops/flipped.parquet', 'wb').write(whole[:500] + bytes([whole[500] ^ 1]) + whole[501:])
open('drops/secret.parquet', 'wb').write(b'PARE' + whole[4:-4] + b'PARE')
pq.write_table(pa.table({'v': [bytes(257 * 2**20)]}), 'drops/huge.parquet', compression='zstd', write_statistics=False, use_dictionary=False)`,
    );
    const run = await project.failedRun();
    for (const [name, fault] of Object.entries(faults)) assert.match(objectNamed(run, name).error ?? '', fault);
  });
});
