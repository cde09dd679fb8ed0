import assert from 'node:assert/strict';
import { changes, createProject, type Project, type Settings } from '../../support/project';

const COMPARED = /^-- compared/m;
const ROWS = `create table t (id integer primary key, v text, n numeric, doc json, at timestamptz);
  insert into t select n * 10, 'v' || n, 1.0, '{"a": 1}', timestamptz '2024-01-01' + n * interval '1.000001 second'
  from generate_series(-1000, 1999) n;`;

async function loadedOnce(sql: string, settings: Settings = {}): Promise<Project> {
  const project = await createProject(`${sql} analyze t`);
  project.catalog({ t: settings });
  await project.load();
  return project;
}

async function isCompared(project: Project): Promise<boolean> {
  const { statements = [] } = await project.load('--full', '--dry-run');
  return COMPARED.test(statements.join('\n'));
}

async function assertMirrored(project: Project, columns = 'id, v, n, doc, at'): Promise<void> {
  const digest = (table: string): string =>
    `select count(*), sum(hashtextextended((${columns})::text, 0)) from ${table}`;
  assert.deepEqual(await project.target.query(digest('shop.t')), await project.source.query(digest('t')));
}

describe('a full load that compares rows as they pass', () => {
  it('writes no row where nothing changed, and counts them all as read', async () => {
    const project = await loadedOnce(ROWS);
    const versions = 'select ctid, xmin, xmax from shop.t order by id';
    const before = await project.target.query(versions);
    assert.ok(await isCompared(project));
    const report = await project.load('--full');
    assert.deepEqual([report.read, changes(report)], [3000, {}]);
    assert.deepEqual(await project.target.query(versions), before);
  });

  it('finds every kind of change, at either end and in between, as its dry run does', async () => {
    const project = await loadedOnce(ROWS);
    await project.source.query(`insert into t (id) values (-2147483648), (5), (6), (2147483647);
      delete from t where id in (-10000, 0, 19990) or id between 1000 and 1990;
      update t set n = 1.00 where id = 10; update t set doc = '{"a":1}' where id = 20;
      update t set v = null where id = 30; update t set at = at + interval '1 microsecond' where id = 19980`);
    const expected = { inserted: 4, updated: 4, deleted: 103 };
    assert.deepEqual(changes(await project.load('--full', '--dry-run')), expected);
    const report = await project.load('--full');
    assert.deepEqual([report.read, changes(report)], [2901, expected]);
    await assertMirrored(project);
  });

  it('fixes a table that was changed by hand', async () => {
    const project = await loadedOnce(ROWS);
    await project.target.query(`update shop.t set v = 'mine' where id = 10; delete from shop.t where id = 20;
      insert into shop.t (id) values (15), (99999)`);
    assert.deepEqual(changes(await project.load('--full')), { inserted: 1, updated: 1, deleted: 2 });
    await assertMirrored(project);
  });

  it('applies the filter and the brake', async () => {
    const project = await loadedOnce(ROWS);
    project.catalog({ t: { where: 'id % 30 = 0 or id % 70 = 0' } });
    assert.match(await project.loadError(), /remove 1715 of the 3000 rows/);
    assert.deepEqual(changes(await project.load('--full', '--allow-deletes')), { deleted: 1715 });
  });

  it('deletes nothing when the read fails half-way', async () => {
    const project = await loadedOnce(ROWS, { where: `1 / (length(v) - 9) < 9` });
    await project.source.query(`update t set v = '123456789' where id = 15000`);
    assert.match(await project.loadError(), /"shop".*division by zero/);
    assert.equal(await project.target.value('select count(*) from shop.t'), '3000');
  });

  it('takes more changes than it holds at once, and rows that are longer than that', async () => {
    const project = await loadedOnce(ROWS);
    await project.source.query(`update t set v = repeat(v, 2000) where id > 0;
      update t set v = repeat('x', 5000000) where id in (-500, -490);
      insert into t (id, v) select n, repeat('y', 1000000) from generate_series(1, 9) n`);
    assert.deepEqual(changes(await project.load('--full')), { inserted: 9, updated: 2001 });
    await assertMirrored(project);
    assert.deepEqual(changes(await project.load('--full')), {});
  });

  it('takes the watermark from the rows that were read, changed or not', async () => {
    const project = await loadedOnce(ROWS, { mergeStrategy: 'incremental', watermark: 'at' });
    const newest = (): Promise<unknown> => project.target.value('select newest from _tidemark.tables');
    await project.target.query(`insert into shop.t (id, at) values (1, '2025-01-01');
      update shop.t set at = '2025-01-02' where id = 10`);
    await project.source.query(`update t set at = 'infinity' where id = 20`);
    assert.deepEqual(changes(await project.load('--full')), { updated: 2, deleted: 1 });
    assert.equal(await newest(), '2024-01-01 00:33:19.001999+00');
    await project.source.query('delete from t where id in (20, 19990)');
    await project.load('--full');
    assert.equal(await newest(), '2024-01-01 00:33:18.001998+00');
  });

  const KEYS = {
    smallint: ['n::smallint'],
    bigint: ['n * 6000000000000001'],
    uuid: ['md5(n::text)::uuid'],
    date: [`case n when 1499 then 'infinity' else date '2000-01-01' + n * 1000 end`],
    'timestamp(3)': [`(timestamp '2000-01-01' + n * interval '100000.001 second')::timestamp(3)`],
    'two fields': [`timestamptz '2000-01-01' + n % 7 * interval '1 microsecond'`, 'n'],
  };
  for (const [title, values] of Object.entries(KEYS)) {
    it(`follows a key of ${title}`, async () => {
      const key = values.map((_, index) => `k${index}`).join(', ');
      const project = await loadedOnce(`create table t (n, v, ${key}) as
          select n, 0, ${values.join(', ')} from generate_series(-1500, 1499) n order by ${values.map((_, index) => index + 3).join(', ')};
        alter table t add primary key (${key});`);
      await project.source.query('delete from t where n % 100 = 0; update t set v = 1 where n % 100 = 1');
      await project.target.query('delete from shop.t where n % 100 = 2');
      assert.ok(await isCompared(project));
      assert.deepEqual(changes(await project.load('--full')), { inserted: 15, updated: 15, deleted: 30 });
      await assertMirrored(project, `n, v, ${key}`);
    });
  }

  it('stages every row rather than have the source sort them', async () => {
    const project = await loadedOnce(ROWS, { candidateKey: ['id'] });
    await project.source.query(`alter database ${project.source.name} set enable_indexscan = off;
      delete from t where id = 10`);
    assert.equal(await isCompared(project), false);
    assert.deepEqual(changes(await project.load('--full')), { deleted: 1 });
  });

  it('stages every row when a column changes its type', async () => {
    const project = await loadedOnce(ROWS);
    await project.source.query('alter table t alter id type bigint; delete from t where id = 10; analyze t');
    assert.equal(await isCompared(project), false);
    assert.deepEqual(changes(await project.load('--full')), { deleted: 1 });
    await assertMirrored(project);
  });
});
