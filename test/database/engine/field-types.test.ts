import assert from 'node:assert/strict';
import { changes, createProject, objectNamed } from '../../support/project';

/** One table for each row of `cases`, all loaded by one run. */
async function loadAs(cases) {
  const project = await createProject(
    cases.map(([from, value], n) => `create table t${n} as select 1 as id, '${value}'::${from} as v;`).join(''),
  );
  const entries = cases.map(([, , type], n) => [`t${n}`, { candidateKey: 'id', fields: { v: { type } } }]);
  project.catalog(Object.fromEntries(entries));
  return project;
}

describe("a field's type in the catalog", () => {
  it('converts values that fit', async () => {
    const cases = [
      ['text', '007', 'int', '7'],
      ['numeric', '5.00', 'smallint', '5'],
      ['float8', '0.30000000000000004', 'numeric', '0.30000000000000004'],
      ['text', '2024-02-29', 'date', '2024-02-29'],
      ['timestamp', '2024-02-29 00:00', 'date', '2024-02-29'],
      ['json', '{"a": 1}', 'jsonb', '{"a": 1}'],
      ['json', '{"b":1,  "a":2}', 'jsonb', '{"a": 2, "b": 1}'],
      ['text', '0.10', 'real', '0.1'],
      ['int', '1', 'boolean', 't'],
      ['boolean', 'true', 'int', '1'],
      ['bigint', '9007199254740993', 'text', '9007199254740993'],
    ];
    const project = await loadAs(cases);
    await project.json('load');
    for (const [n, [, , , expected]] of cases.entries())
      assert.deepEqual(await project.rows(`t${n}`, 'v'), [[expected]]);
    assert.deepEqual((await project.json('load')).objects.map(changes), Array(cases.length).fill({}));
  });

  it('leaves a watermark that is stored as text in its own order', async () => {
    const project = await createProject(
      `create table t (id int, v text, n int); insert into t values (1, 'old', 9), (1, 'new', 10), (2, 'old', 9)`,
    );
    const fields = { n: { type: 'text' } };
    project.catalog({ t: { mergeStrategy: 'incremental', candidateKey: 'id', watermark: 'n', fields } });
    await project.load();
    await project.source.query(`insert into t values (2, 'new', 11)`);
    await project.load();
    assert.deepEqual(await project.rows('t', 'id, v'), [
      ['1', 'new'],
      ['2', 'new'],
    ]);
  });

  for (const mergeStrategy of ['incremental', 'append']) {
    it(`reads again under ${mergeStrategy} when the zone of a conversion changes`, async () => {
      const project = await createProject(`create table t (id int primary key, v timestamp);
        insert into t values (1, '2024-01-01 12:00'), (2, '2024-01-01 12:00')`);
      const t = { mergeStrategy, watermark: 'id', lookback: 0, fields: { v: { type: 'timestamptz' } } };
      project.catalog({ t }, { timezone: 'UTC' });
      await project.load();
      project.catalog({ t }, { timezone: 'Asia/Tokyo' });
      assert.deepEqual(changes(await project.load()), mergeStrategy === 'append' ? {} : { updated: 2 });
      assert.deepEqual(changes(await project.load()), {});
    });
  }

  it("takes a text with no zone to be in the source's", async () => {
    const project = await createProject(`create table t (id int primary key, v text, w text);
      insert into t values (1, '2024-01-01 12:00', '2024-01-01'), (2, '2024-01-01T12:00+02', null)`);
    project.catalog({ t: { fields: { v: { type: 'timestamptz' }, w: { type: 'date' } } } }, { timezone: 'Asia/Tokyo' });
    await project.load();
    assert.deepEqual(await project.rows('t', 'v, w'), [
      ['2024-01-01 03:00:00+00', '2024-01-01'],
      ['2024-01-01 10:00:00+00', null],
    ]);
  });

  it('never rounds or cuts a value', async () => {
    const cases = [
      ['numeric', '5.75', 'int'],
      ['text', '5.755', 'numeric(8,2)'],
      ['text', 'abcdef', 'varchar(3)'],
      ['text', 'n/a', 'int'],
      ['timestamp', '2024-02-29 10:00', 'date'],
      ['text', '2024-02-29 10:00', 'date'],
      ['text', '2024-02-29 10:00+02', 'timestamp'],
      ['bigint', '9007199254740993', 'float8'],
      ['int', '3', 'boolean'],
      ['text', '9007199254740993', 'float8'],
      ['text', '1234567.89', 'real'],
      ['text[]', '{1234567.89}', 'real[]'],
    ];
    const run = await (await loadAs(cases)).failedRun();
    for (const n of cases.keys())
      assert.match(objectNamed(run, `t${n}`).error ?? '', /field "v": The value does not fit/, String(cases[n]));
  });
});
