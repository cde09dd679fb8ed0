import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { objectNamed, type Project } from '../../support/project';
import { filesCatalog, filesProject, loadedColumns } from '../../support/typed-files';

function drop(project: Project, files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(project.folder, 'drops', name), content);
}

const RECORDS = [
  String.raw`{"id":1,"big":9223372036854775807,"n":0.1000000000000000000001,"s":"é\t\\\ud83d\ude00],","day":"2024-02-29",
    "at":"2024-05-01T12:00:00.123456+02:00","ns":"2024-05-01T12:00:00.123456789Z","mixed":7,"any":"x","__proto__":{"n":1.10}}`,
  '{ "mixed" : "007", "id": 2, "n": 1e30, "any": [true], "day": null, "late": false, "s": "" }',
].map((record) => record.replace('\n', ''));

describe('JSON files', () => {
  it('loads the same exact values from every layout', async () => {
    const files = {
      'lines.jsonl': `\ufeff${RECORDS.join('\r\n \r\n')}`,
      'packed.ndjson.gz': gzipSync(`${RECORDS.join('\n')}\n`),
      'spark.json': RECORDS.join('\n'),
      'list.json': `\n[\n${RECORDS.join(',\n')}\n]\n`,
      'pretty.json': RECORDS.map((record) => record.replace('{', '{\n')).join('\n'),
      'wide.json': Buffer.from(`\ufeff[${RECORDS.join()}]`, 'utf16le'),
    };
    const names = Object.keys(files).map((name) => name.replace(/\..*/, ''));
    const project = await filesProject(Object.fromEntries(names.map((name) => [name, null])));
    drop(project, files);
    await project.json('load');
    for (const name of names) {
      assert.deepEqual(await loadedColumns(project, name), {
        big: ['bigint', '9223372036854775807', null],
        n: ['numeric', '0.1000000000000000000001', `1${'0'.repeat(30)}`],
        s: ['text', 'é\t\\😀],', ''],
        day: ['date', '2024-02-29', null],
        at: ['timestamp with time zone', '2024-05-01 10:00:00.123456+00', null],
        ns: ['text', '2024-05-01T12:00:00.123456789Z', null],
        mixed: ['text', '7', '007'],
        any: ['jsonb', '"x"', '[true]'],
        ['__proto__']: ['jsonb', '{"n": 1.10}', null],
        late: ['boolean', null, 'false'],
      });
    }
  });

  it('finds a late key, and splits records across chunks', async () => {
    const records = Array.from({ length: 30_000 }, (_, id) => JSON.stringify({ id, v: `é"\\${'}'.repeat(id % 50)}` }));
    records.push('{"id":-1,"late":1.5}');
    const project = await filesProject({ a: null, b: null });
    drop(project, { 'a.jsonl': records.join('\n'), 'b.json': `[${records.join()}]` });
    await project.json('load');
    for (const table of ['a', 'b']) {
      const sql = String.raw`select count(*) from shop.${table} where v = 'é"\' || repeat('}', id::int % 50) or late = 1.5`;
      assert.deepEqual((await project.target.query(sql)).flat().map(Number), [30_001]);
    }
  });

  it('reads a long run of flat records as it does a short one', async () => {
    const line = (id: number, n: string, s: string): string => `{"id": ${id}, "n.": ${n}, "s": ${s}}\n`;
    const run = Array.from({ length: 2000 }, (_, id) => line(id, 'null', 'null')).join('');
    const project = await filesProject({ t: { rejectionThreshold: 2 } });
    const odd = [line(-1, '-0.10', '"null"'), line(-2, '1', '""'), line(-3, '01', '""'), line(-4, '1', '"\t"')];
    drop(project, { 't.jsonl': run + odd.join('') });
    assert.equal((await project.load()).rejected, 2);
    const rows = await project.target.query('select "n."::text, s from shop.t where id < 0 order by id');
    assert.deepEqual(rows.flat(), ['1', '', '-0.10', 'null']);
  });

  it('keeps the rows of a table when its file is left empty', async () => {
    const project = await filesProject({ t: null });
    drop(project, { 't.json': '[{"id":1,"v":"a"}]' });
    await project.load();
    drop(project, { 't.json': '' });
    await project.failedRun();
    assert.deepEqual(await project.rows('t', 'v'), [['a']]);
  });

  it('stores each bad line as a reject', async () => {
    const bad = [
      ['{"id":2,', /not valid JSON/],
      ['{"id":03}', /not valid JSON/],
      ['{"id":NaN}', /character 7, where a number that is not finite/],
      ['{"id":-Infinity}', /not finite/],
      ['{"id":3, }', /a comma has nothing after it/],
      ['{"id":3},', /a comma has nothing after it/],
      ['{"id":3}\r{"id":4}', /CR alone/],
      ['// exported', /a comment begins/],
      ['[4]', /not a JSON object/],
      ['{"id":5,"id":6}', /same key twice/],
      ['{"id":7,"v":"\\u0000"}', /NUL/],
      ['{"id":8,"j":["\\ud800"]}', /Unicode/],
      ['{"id":9,"j":{"k":1,"\\u006b":2}}', /no key is repeated/],
      ['{"id":10,"j":[1e999999]}', /range/],
      ['{"id":11,"v":"\xff"}', /UTF-8/],
      ['\0\0', /not valid JSON/],
    ] as const;
    const project = await filesProject({ t: null });
    drop(project, { 't.jsonl': Buffer.from(['{"id":1,"v":"a"}', ...bad.map(([line]) => line)].join('\n'), 'latin1') });
    assert.match(await project.loadError(), /t.jsonl, line 2/);
    filesCatalog(project, { t: { rejectionThreshold: bad.length } });
    await project.load();
    assert.deepEqual(await project.rows('t', 'v'), [['a']]);
    const stored = await project.target.query('select position, reason from _tidemark.rejects');
    bad.forEach(([, reason], index) =>
      assert.match(String(stored.find(([position]) => position === `t.jsonl, line ${index + 2}`)?.[1]), reason),
    );
  });

  it('rejects an odd value, and keeps the type of a loaded column', async () => {
    const project = await filesProject({ t: { rejectionThreshold: 2 } });
    drop(project, { 't.jsonl': '{"id":1,"n":1,"at":"2024-01-01T00:00:00Z"}' });
    await project.load();
    drop(project, { 't.jsonl': '{"id":1,"n":1.5}\n{"id":2,"n":"n/a"}\n{"id":3,"at":"2024-01-01T00:00:00"}' });
    await project.load();
    assert.deepEqual(await loadedColumns(project, 't'), {
      n: ['numeric', '1.5'],
      at: ['timestamp with time zone', null],
    });
  });

  it('refuses a file that is broken or past a limit', async () => {
    const cases: [string, string | Buffer, RegExp][] = [
      ['deep.jsonl', `{"v":${'['.repeat(100_000)}`, /line 1 is nested more than 200/],
      ['deeper.json', '['.repeat(100_000), /row 1 is nested more than 200/],
      ['long.jsonl.gz', gzipSync(`{"v":"${'x'.repeat(17 * 2 ** 20)}"}`), /longer than 16 MB/],
      ['keys.jsonl', Array.from({ length: 1601 }, (_, key) => `{"k${key}":1}`).join('\n'), /1,600 different keys/],
      ['cut.json', '[{"id":1},{"id":2}', /cut short/],
      ['comma.json', '[{"id":1} {"id":2}]', /row 1 is not valid JSON/],
      ['last.json', '[{"id":1},\n]', /row 2 is missing after a comma/],
      ['empty.json', '[]', /holds no record/],
      ['twice.json', '[{"id":1}][{"id":2}]', /after its array ends/],
      ['half.jsonl.gz', gzipSync('{"id":1}\n').subarray(0, -6), /cannot be read/],
    ];
    const nameOf = (file: string): string => file.replace(/\..*/, '');
    const project = await filesProject(Object.fromEntries(cases.map(([file]) => [nameOf(file), null])));
    drop(project, Object.fromEntries(cases.map(([file, content]) => [file, content])));
    const run = await project.failedRun();
    for (const [file, , fault] of cases) assert.match(objectNamed(run, nameOf(file)).error ?? '', fault);
  });
});
