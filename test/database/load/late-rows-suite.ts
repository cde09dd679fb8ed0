import assert from 'node:assert/strict';
import { objectNamed, type Project, type Settings } from '../../support/project';
import { loaded } from './tables';

interface Sql {
  query(sql: string): Promise<unknown>;
}

/** A source that the project reads as a login with nothing but SELECT. */
export interface PlainSource {
  project: Project;
  source: Sql;
  /** Another session. */
  slow: Sql;
}

const BY_TIME = { mergeStrategy: 'incremental', watermark: 'at' };
const CASES: Record<string, Settings> = {
  by_time: BY_TIME,
  by_id: { mergeStrategy: 'incremental', watermark: 'id' },
  direct: { mergeStrategy: 'direct', watermark: 'at' },
  appended: { mergeStrategy: 'append', watermark: 'at' },
  keyless: { mergeStrategy: 'append', watermark: 'id' },
};

/** `open` runs its SQL and then grants SELECT. `stamp` is a type for times without a zone, in whole seconds. */
export function itFindsLateRows(open: (sql: string) => Promise<PlainSource>, stamp: string): void {
  const table = (name: string) =>
    `create table ${name} (id int ${name === 'keyless' ? '' : 'primary key'}, v text, at ${stamp});`;
  const each = (sql: (name: string) => string, names = Object.keys(CASES)) => names.map(sql).join('');
  const view = 'create view seen as select * from by_time;';

  it('takes a slow commit with the first load after it, and reads nothing else below the watermark', async () => {
    const old = (name: string) => `insert into ${name} values (1, 'a', '2024-01-01');`;
    const { project, source, slow } = await open(each(table) + each(old) + view);
    project.catalog({ ...CASES, seen: { ...BY_TIME, candidateKey: ['id'] } });
    await slow.query(`begin; ${each((name) => `insert into ${name} values (2, 'slow', '2024-01-02');`)}`);
    await source.query(each((name) => `insert into ${name} values (3, 'c', '2024-01-03'), (4, 'd', '2024-01-04');`));
    await project.json('load');
    await project.json('load');
    await slow.query('commit');
    const [run, again] = [await project.json('load'), await project.json('load')];
    for (const name of [...Object.keys(CASES), 'seen']) {
      assert.equal(await loaded(project, name), '1:a 2:slow 3:c 4:d', name);
      const { read, warnings } = objectNamed(run, name);
      // Of a table with no key, PostgreSQL's transaction ids can't tell a second copy of row 3 from the first.
      if (name !== 'keyless') assert.equal(read, 2, name);
      assert.match(warnings.join(), /Checked below the watermark, because .*"lookback"/, name);
      assert.equal(objectNamed(again, name).inserted, 0, name);
    }
  });

  it('takes a slow update that leaves a coarse stamp as it was, and a second copy of a row', async () => {
    const names = ['by_time', 'keyless'];
    const rows = (name: string) => `insert into ${name} values (1, 'a', '2024-01-01'), (2, 'b', '2024-01-02');`;
    const { project, source } = await open(each(table, names) + each(rows, names) + view);
    project.catalog({ by_time: BY_TIME, keyless: CASES.keyless!, seen: { ...BY_TIME, candidateKey: ['id'] } });
    await project.json('load');
    for (const [value, copies] of [
      ['x', '1:a 1:a 2:b'],
      ['y', '1:a 1:a 1:a 2:b'],
    ]) {
      await source.query(
        `update by_time set v = '${value}' where id = 1; insert into keyless values (1, 'a', '2024-01-01')`,
      );
      await project.json('load');
      assert.deepEqual(
        [await loaded(project, 'by_time'), await loaded(project, 'seen'), await loaded(project, 'keyless')],
        [`1:${value} 2:b`, `1:${value} 2:b`, copies],
      );
    }
  });

  it('does not go back to a version that a later one replaced', async () => {
    const { project, source } = await open(`${table('keyless')} insert into keyless values (1, 'a', '2024-01-01');
      create view seen as select * from keyless`);
    const direct = { mergeStrategy: 'direct', watermark: 'at', candidateKey: ['id'] };
    project.catalog({ keyless: direct, seen: direct });
    for (const rows of [
      `(2, 'b', '2024-01-02')`,
      `(1, 'new', '2024-01-03')`,
      `(3, 'c', '2024-01-04')`,
      `(4, 'late', '2024-01-01')`,
    ]) {
      await project.json('load');
      await source.query(`insert into keyless values ${rows}`);
    }
    await project.json('load');
    for (const name of ['keyless', 'seen']) assert.equal(await loaded(project, name), '1:new 2:b 3:c 4:late');
  });

  it('takes the rows of a table that was truncated over stored ones with later stamps', async () => {
    const { project, source } = await open(`${table('keyless')} insert into keyless values (1, 'old', '2024-06-01')`);
    project.catalog({ keyless: { ...BY_TIME, candidateKey: ['id'] } });
    await project.load();
    await source.query(`truncate keyless; insert into keyless values (1, 'new', '2024-01-01'), (2, 'b', '2024-07-01')`);
    await project.load();
    assert.equal(await loaded(project, 'keyless'), '1:new 2:b');
  });

  it('counts a rejected row once, fails on a late one, and leaves the rest to a lookback', async () => {
    const rows = `insert into by_time values (1, 'x', '2024-01-01'), (5, '5', '2024-01-05');`;
    const { project, source } = await open(table('by_time') + rows + view);
    const settings = { ...BY_TIME, candidateKey: ['id'], fields: { v: { type: 'integer' } } };
    project.catalog({ seen: { ...settings, rejectionThreshold: 1 } });
    assert.equal((await project.load()).rejected, 1);
    project.catalog({ seen: settings });
    assert.equal((await project.load()).rejected, 0);
    await source.query(`insert into by_time values (2, 'y', '2024-01-02')`);
    for (let turn = 0; turn < 2; turn++) assert.match(await project.loadError(), /1 row was rejected/);
    await source.query(`update by_time set v = '2' where id = 2`);
    project.catalog({ seen: { ...settings, lookback: '1h' } });
    const bounded = await project.load();
    assert.deepEqual([bounded.inserted, bounded.warnings], [0, []]);
    project.catalog({ seen: settings });
    await project.load();
    assert.equal(await loaded(project, 'seen'), '2:2 5:5');
  });

  it('counts the rows that a later watermark passes over, asks, and then leaves them out for good', async () => {
    const { project, source } = await open(`${table('by_id')} insert into by_id values (1, 'a', null)`);
    project.catalog({ by_id: CASES.by_id! });
    await project.load();
    await source.query(`insert into by_id values (2, 'b', null), (3, 'c', null), (6, 'f', null)`);
    const refused = await project.run('watermark', 'shop.by_id', '--set', '4');
    assert.equal(refused.code, 1);
    assert.match(refused.stderr, /pass over 2 rows.*--yes/);
    assert.equal((await project.json('watermark', 'shop.by_id')).watermark, '1');
    assert.equal((await project.json('watermark', 'shop.by_id', '--set', '4', '--yes')).passedOver, 2);
    await project.load();
    await source.query(`insert into by_id values (5, 'late', null)`);
    await project.load();
    assert.equal(await loaded(project, 'by_id'), '1:a 5:late 6:f');
    await project.json('watermark', 'shop.by_id', '--set', '3');
    await project.load();
    assert.equal(await loaded(project, 'by_id'), '1:a 3:c 5:late 6:f');
  });
}
