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
    ];
    const run = await (await loadAs(cases)).failedRun();
    for (const n of cases.keys())
      assert.match(objectNamed(run, `t${n}`).error ?? '', /"v" does not fit/, String(cases[n]));
  });
});
