import assert from 'node:assert/strict';
import { objectNamed, onlyObject, type Project } from '../../support/project';
import { callTask, createStaging, replicate, rowsOf, stagingTable, waiting } from '../../support/replication';

async function softAndHard(): Promise<Project> {
  const project = await createStaging(stagingTable('soft') + stagingTable('hard'));
  replicate(project, { soft: {}, hard: { deleteType: 'hard' } });
  await project.json('merge');
  return project;
}

/** Writes `(id, ts, op, v)` records to both tables, and merges. */
async function arrive(project: Project, values: string) {
  for (const table of ['soft', 'hard']) {
    await project.target.query(`insert into sap.${table} values ${values}`);
    await callTask(project, table);
  }
}

async function state(project: Project) {
  return {
    soft: await rowsOf(project, 'soft_merge', 'id, v, _deleted'),
    hard: await rowsOf(project, 'hard_merge'),
    views: [...(await rowsOf(project, 'soft_view')), ...(await rowsOf(project, 'hard_view'))],
  };
}

describe('a history of change records', () => {
  it('keeps a key deleted that was inserted and deleted at one time, when an older update arrives', async () => {
    const project = await softAndHard();
    const deleted = { soft: [['1', 'new', 't']], hard: [], views: [] };
    await arrive(project, `(1, 5, 'I', 'new'), (1, 5, 'D', null)`);
    assert.deepEqual(await state(project), deleted);
    await arrive(project, `(1, 4, 'U', 'old')`);
    assert.deepEqual(await state(project), deleted);
  });

  it('keeps the values of a row whose delete carries only the key, and revives it on an insert', async () => {
    const project = await softAndHard();
    await arrive(project, `(1, 1, 'I', 'first')`);
    await arrive(project, `(1, 2, 'D', null)`);
    assert.deepEqual(await state(project), { soft: [['1', 'first', 't']], hard: [], views: [] });
    await arrive(project, `(1, 3, 'I', 'again')`);
    const row = ['1', 'again'];
    assert.deepEqual(await state(project), { soft: [[...row, 'f']], hard: [row], views: [row, row] });
  });

  it('gives a deleted row the values of an update that arrives after the delete', async () => {
    const project = await softAndHard();
    await arrive(project, `(1, 9, 'D', null)`);
    await arrive(project, `(1, 5, 'U', 'newest')`);
    await arrive(project, `(1, 1, 'I', 'oldest')`);
    assert.deepEqual(await state(project), { soft: [['1', 'newest', 't']], hard: [], views: [] });
  });

  it('stores and counts a record with an unknown flag or no timestamp, once, and merges the rest', async () => {
    const project = await createStaging(`${stagingTable('t')}
      insert into sap.t values (1, 1, 'I', 'good'), (1, 2, 'X', 'odd flag'), (2, null, 'I', 'undated')`);
    replicate(project, { t: {} }, { rejectionThreshold: 2 });
    const { read, inserted, rejected } = onlyObject(await project.json('merge'));
    assert.deepEqual({ read, inserted, rejected }, { read: 3, inserted: 1, rejected: 2 });
    assert.deepEqual(await rowsOf(project, 't_merge'), [['1', 'good']]);
    assert.equal(onlyObject(await project.json('merge')).rejected, 0);

    await project.target.query(`insert into sap.t values (3, 1, null, 'no flag')`);
    await callTask(project, 't');
    const stored = JSON.stringify(await project.json('rejects', 'sap.t'));
    for (const value of ['odd flag', 'undated', 'no flag']) assert.ok(stored.includes(value), `${value}: ${stored}`);
  });

  it('carries any column name and any type through unchanged', async () => {
    const names = ['s', 't', 'n', 'task', 'total', 'found', 'new', 'staging', 'number', 'order', `"it's ""100%s"" $1"`];
    const texts = names.map((name) => (name.startsWith('"') ? name : `"${name}"`));
    const project = await createStaging(`
      create type public.mood as enum ('low', 'high');
      create domain public.positive as integer not null check (value > 0);
      create table sap.t (id uuid, ts pg_lsn, op char(1), mood mood, size positive, spot point, doc json, list bit(3)[],
        code char(4), raw bytea, x float8, ${texts.map((name) => `${name} text`).join(', ')})`);
    replicate(project, { t: {} }, { updateFlag: '<empty>' });
    await project.json('merge');
    for (const isolation of ['read committed', 'serializable']) {
      await project.target.query(`begin isolation level ${isolation};
        insert into sap.t values (gen_random_uuid(), '1/A', ' ', 'high', 1, '(1,2)', '{ "a":1 }', '{101}', 'ab', '\\x00',
          0.1::float8 + 0.2, ${texts.map((_, index) => `'${index}'`).join(', ')});
        commit`);
    }
    const expected = await project.target.query('select * from sap.t order by id');
    const rows = async (relation: string) =>
      (await project.target.query(`select * from sap.${relation} order by id`)).map((row) =>
        row.slice(0, 11 + texts.length),
      );
    assert.deepEqual(await rows('t_view'), expected);
    await callTask(project, 't');
    assert.deepEqual(await rows('t_merge'), expected);
  });

  it('leaves nothing behind in a dry run, which counts the rows', async () => {
    const project = await createStaging(`${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'a')`);
    replicate(project, { t: {} });
    assert.equal(onlyObject(await project.json('merge', '--dry-run')).inserted, 1);
    assert.deepEqual(await project.targetSchemas(), ['sap']);
    assert.equal(
      await project.target.value(`select count(*) from pg_class where relnamespace = 'sap'::regnamespace`),
      '1',
    );

    await project.json('merge');
    await project.target.query(`insert into sap.t values (1, 2, 'U', 'b')`);
    assert.equal(onlyObject(await project.json('merge', '--dry-run')).updated, 1);
    assert.deepEqual([await rowsOf(project, 't_merge'), await waiting(project, 't')], [[['1', 'a']], 1]);
  });
});

describe('a long staging name', () => {
  it('is an error before any write when a suffix takes it past 63 bytes', async () => {
    for (const name of ['n'.repeat(63), 'é'.repeat(29)]) {
      const project = await createStaging(`${stagingTable(name)} insert into sap.${name} values (1, 1, 'I', 'a')`);
      replicate(project, { [name]: {} });
      const { code, stdout, stderr } = await project.run('merge');
      assert.equal(code, 1);
      assert.match(stdout + stderr, /63/);
      const made = await project.target.query(`
        select relname::text from pg_class where relnamespace = 'sap'::regnamespace
        union all select proname from pg_proc where pronamespace = 'sap'::regnamespace
        union all select tgname from pg_trigger where tgrelid = 'sap.${name}'::regclass`);
      assert.deepEqual(made, [[name]]);
    }
  });

  it('works when its suffixes just fit, beside one that differs only in its last letter', async () => {
    const names = ['a', 'b'].map((last) => 'n'.repeat(55) + last);
    const project = await createStaging(names.map((name) => stagingTable(name)).join(''));
    replicate(project, Object.fromEntries(names.map((name) => [name, { deleteType: 'hard' }])));
    await project.json('merge');
    for (const name of names) await project.target.query(`insert into sap.${name} values (1, 1, 'I', '${name}')`);
    const run = await project.json('merge');
    for (const name of names) {
      assert.equal(objectNamed(run, name).inserted, 1);
      assert.deepEqual(await rowsOf(project, `${name}_merge`), [['1', name]]);
    }
  });
});
