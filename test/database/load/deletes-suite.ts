import assert from 'node:assert/strict';
import { changes, createProject, type Settings } from '../../support/project';
import type { FixtureTable, SourceKindFixture } from '../../support/source-fixture';
import { declaredTypes, FIELDS, rowOf, type Version } from './strategy-suite';
import { loaded } from './tables';

const [A, B, C]: [Version, Version, Version] = [
  [1, 'a', 1],
  [2, 'b', 2],
  [3, 'c', 30],
];

/** Deletes, history and backfill, which are the same from every kind of source. */
export function deletesSuite(kind: SourceKindFixture): void {
  async function start(settings: Settings) {
    const project = await createProject();
    const source = await kind.open(project);
    const table: FixtureTable = { name: 't', fields: FIELDS, primaryKey: ['id'] };
    await source.createTable(table);
    const set = (more: Settings) =>
      project.catalog({ t: { candidateKey: 'id', watermark: 'at', ...declaredTypes(kind), ...settings, ...more } });
    const put = (...rows: Version[]) => source.setRows(table, rows.map(rowOf));
    const load = async (...rows: Version[]) => {
      await put(...rows);
      return changes(await project.load());
    };
    set({});
    await load(A, B, C);
    return { project, set, put, load };
  }

  for (const loadStrategy of ['full', 'incremental']) {
    it(`removes, flags and keeps a deleted row as "deletes" says, in a ${loadStrategy} load`, async () => {
      const { project, set, load } = await start({ loadStrategy, deletes: 'ignore' });
      assert.deepEqual(await load(B, C), {});
      assert.equal(await loaded(project), '1:a 2:b 3:c');

      set({ deletes: 'soft' });
      assert.deepEqual(await load(B, C), { deleted: 1 });
      const flags = () => project.rows('t', 'id, _deleted_at');
      const flagged = await flags();
      assert.deepEqual(
        flagged.map(([, at]) => at !== null),
        [true, false, false],
      );
      assert.deepEqual(await load(B, C), {});
      assert.deepEqual(await flags(), flagged);
      assert.equal((await project.run('verify')).code, 0);

      assert.deepEqual(await load(A, C), { updated: 1, deleted: 1 });
      assert.deepEqual(
        (await flags()).map(([, at]) => at !== null),
        [false, true, false],
      );

      set({ deletes: 'hard' });
      await load(C);
      assert.equal(await loaded(project), '3:c');
      assert.deepEqual(await load(A, C), { inserted: 1 });
    });

    it(`keeps a history of versions that never overlap, in a ${loadStrategy} load`, async () => {
      const { project, load } = await start({ mergeStrategy: 'history', loadStrategy, deletes: 'hard' });
      assert.deepEqual(await load(A, B, C), {});
      assert.deepEqual(await load(A, B, [3, 'x', 31]), { updated: 1 });
      assert.deepEqual(await load(A, [3, 'c', 32]), { updated: 1, deleted: 1 });
      assert.deepEqual(await load(A, B, [3, 'c', 32]), { inserted: 1 });
      const versions = `select id, v, case when _valid_to is null then 'current'
        when _valid_to = lead(_valid_from) over later then 'replaced'
        when _valid_to < lead(_valid_from) over later then 'deleted' end from shop.t
        where _valid_to is null or _valid_to > _valid_from
        window later as (partition by id order by _valid_from) order by id, _valid_from`;
      assert.deepEqual((await project.target.query(versions)).map(String), [
        '1,a,current',
        '2,b,deleted',
        '2,b,current',
        '3,c,replaced',
        '3,x,replaced',
        '3,c,current',
      ]);
      assert.equal(await loaded(project, 't_current'), '1:a 2:b 3:c');
      assert.equal((await project.run('verify')).code, 0);
    });
  }

  it('finds deleted keys that are negative, or far apart', async () => {
    const { project, load } = await start({ loadStrategy: 'incremental', deletes: 'hard' });
    await load([-1, 'n', 31], [31, 'p', 31], [32, 'q', 31], C);
    assert.deepEqual(await load([32, 'q', 31], C), { deleted: 2 });
    await load([2_000_000_000, 'far', 32], [32, 'q', 31], C);
    assert.deepEqual(await load([2_000_000_000, 'far', 32], C), { deleted: 1 });
    assert.equal(await loaded(project), '3:c 2000000000:far');
  });

  it('brakes an incremental load that would flag every row', async () => {
    const { project, put } = await start({ loadStrategy: 'incremental', deletes: 'soft' });
    await put();
    assert.match(await project.loadError(), /--allow-deletes/);
    assert.equal(await project.target.value('select count(_deleted_at) from shop.t'), '0');
    assert.deepEqual(changes(await project.load('--allow-deletes')), { deleted: 3 });
  });

  it('backfills a range, and leaves the other rows and the watermark alone', async () => {
    const { project, put } = await start({ loadStrategy: 'incremental', lookback: '0s', deletes: 'hard' });
    const watermark = () => project.target.value('select watermark from _tidemark.tables');
    const saved = await watermark();
    const at = (hour: number) => String(rowOf([0, '', hour])[2]);
    await put([2, 'x', 2], [4, 'at the end', 5], [5, 'inside', 4], [6, 'no stamp', null], [7, 'new', 40]);
    const report = await project.load('shop.t', '--from', at(2), '--to', at(5));
    assert.deepEqual([report.read, changes(report)], [2, { inserted: 1, updated: 1 }]);
    assert.deepEqual(changes(await project.load('shop.t', '--from', at(40))), { inserted: 1 });
    assert.equal(await loaded(project), '1:a 2:x 3:c 5:inside 7:new');
    assert.equal(await watermark(), saved);
  });
}
