import assert from 'node:assert/strict';
import { changes, createProject, type Project, type Settings } from '../../support/project';

async function appended(type: string, rows: string, settings: Settings = {}): Promise<Project> {
  const project = await createProject(`create table t (k text, v ${type}); insert into t values ${rows}`);
  project.catalog({ t: { mergeStrategy: 'append', ...settings } });
  await project.load();
  return project;
}

/** Changes the source and loads it, and answers with the values that were appended. */
async function appendedAfter(project: Project, sql: string): Promise<string> {
  const before = await project.target.value('select max(_loaded_at) from shop.t');
  await project.source.query(sql);
  await project.load();
  assert.deepEqual(changes(await project.load()), {});
  return (await project.target.query(`select v::text from shop.t where _loaded_at > '${before}' order by 1`)).join();
}

describe('append tells a new row from a stored one', () => {
  // The types, a value that stays in the source, one that leaves it, and one that is new.
  const retypings = [
    ['int', 'text', '1', '2', 'A7'],
    ['text', 'int using v::int', '007', '8', '9'],
    ['boolean', 'int using v::int', 'true', 'false', '2'],
    ['date', 'timestamp', '2024-01-01', '2024-01-02', '2024-01-02 10:00:00'],
    ['timestamp', 'timestamptz', '2024-01-01 10:00', '2024-01-02 10:00', '2024-01-03 10:00:00+00'],
    ['json', 'jsonb', '{"b":1,"a":2}', '[1]', '[2]'],
    ['int[]', 'text', '{1}', '{2}', '{3}'],
  ];
  for (const [from = '', to, stays, leaves, fresh] of retypings) {
    it(`by a field that went from ${from} to ${to}`, async () => {
      const project = await appended(from, `('a', '${stays}'), ('b', '${leaves}')`);
      const sql = `delete from t where k = 'b'; alter table t alter v type ${to}; insert into t values ('b', '${fresh}')`;
      assert.equal(await appendedAfter(project, sql), fresh);
    });
  }

  it('when no stored row is left in the source, and at a later change of fields', async () => {
    const project = await appended('int', `('a', 1)`);
    assert.equal(await appendedAfter(project, `alter table t alter v type text; update t set v = '2'`), '2');
    assert.equal(await appendedAfter(project, `alter table t add w int; insert into t values ('a', '3')`), '3');
  });

  it('without the field only for values that its new type cannot hold, and says so', async () => {
    const project = await appended('text', `('a', 'n/a'), ('b', '1')`);
    await project.source.query(`alter table t alter v type int using nullif(v, 'n/a')::int + 1`);
    const { inserted, warnings } = await project.load();
    assert.equal(inserted, 1);
    assert.match(warnings.join(), /1 stored row was recognised without "v"/);
    assert.deepEqual((await project.rows('t', 'k, v')).join(' '), 'a,n/a b,1 b,2');
  });

  for (const [from, value, to] of [
    ['int', '1700000000', 'timestamptz using to_timestamp(v)'],
    ['int', '1', `text using case v when 1 then 'open' end`],
    ['timestamp', '2024-01-01 10:00', `timestamptz using v at time zone 'Asia/Tokyo'`],
  ] as const) {
    it(`and appends nothing again when every ${from} is rewritten as ${to}`, async () => {
      const project = await appended(from, `('a', '${value}'), ('a', '${value}'), ('b', null)`);
      assert.equal(await appendedAfter(project, `alter table t alter v type ${to}`), '');
    });
  }

  it('or else appends both, where it would take a guess', async () => {
    const project = await appended('int', `('a', 1)`);
    const sql = `alter table t alter v type text using 'open'; insert into t values ('a', 'shut')`;
    assert.equal(await appendedAfter(project, sql), 'open,shut');
  });

  it('that is stored twice', async () => {
    const project = await appended('int', `('a', 1), ('a', 1)`);
    const sql = `alter table t add w int default 1; insert into t values ('a', 1, 2)`;
    assert.equal(await appendedAfter(project, sql), '1');
    assert.equal(await project.target.value('select max(w) from shop.t'), '2');
  });

  it('that has no value in an added field, when the filter changes', async () => {
    const project = await appended('int', `('a', 1)`);
    assert.equal(await appendedAfter(project, 'alter table t add w int default 1'), '');
    project.catalog({ t: { mergeStrategy: 'append', where: 'w > 0' } });
    assert.equal(await appendedAfter(project, 'update t set w = 2'), '1');
  });

  it('by a time that is read in another zone now', async () => {
    const settings = { mergeStrategy: 'append', fields: { v: { type: 'timestamptz' } } };
    const project = await appended('timestamp', `('a', '2024-01-01 10:00'), ('b', '2024-01-02 10:00')`, settings);
    project.catalog({ t: settings }, { timezone: 'Asia/Tokyo' });
    const sql = `update t set v = '2024-01-03 10:00' where k = 'b'`;
    assert.equal(await appendedAfter(project, sql), '2024-01-03 01:00:00+00');
  });
});
