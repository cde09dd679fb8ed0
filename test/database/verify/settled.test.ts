import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../support/project';
import { csvProject } from '../csv/fixture';
import { INCREMENTAL, projectWith, T } from '../load/tables';
import { expectSettled } from './settled-fixture';

const ROWS = `${T} insert into t select n, 'v' || n, date '2024-01-01' + n from generate_series(1, 6) n;`;
const WRITES = `insert into t values (7, 'new', '2020-01-01'); update t set v = 'changed' where id = 1; delete from t where id = 2`;
const BY_HAND = `update shop.t set v = 'edited' where id = 3; delete from shop.t where id = 4;`;
const FOUND = ['different (3)', 'missing (4)', 'extra (99)'];

describe('verify --settled', () => {
  const keyed: Record<string, Settings> = {
    'a mirror': {},
    'soft deletes': { deletes: 'soft' },
    'a history': { mergeStrategy: 'history' },
    'an incremental load': INCREMENTAL,
    'hard deletes and a lookback': { ...INCREMENTAL, deletes: 'hard', lookback: '1h' },
    'a converted key': { fields: { id: { type: 'bigint' } } },
  };
  for (const [name, settings] of Object.entries(keyed)) {
    it(`passes the source's changes and fails the target's, with ${name}`, async () => {
      const project = await projectWith(ROWS, settings);
      await project.load();
      await expectSettled(project, 0);
      await project.source.query(WRITES);
      const warnings = await expectSettled(project, 3);
      assert.match(warnings, /^3 rows are left out.*transaction ids/);
      assert.equal(warnings.includes('do not follow deletions'), settings === INCREMENTAL);
      const own = settings.mergeStrategy === 'history' ? [', _valid_from', ', now()'] : ['', ''];
      await project.target.query(`${BY_HAND} insert into shop.t (id${own[0]}) values (99${own[1]})`);
      await expectSettled(project, 3, FOUND);
    });
  }

  it('does not count the rows that "deletes: ignore" keeps', async () => {
    const project = await projectWith(ROWS, { deletes: 'ignore' });
    await project.load();
    await project.source.query(WRITES);
    await expectSettled(project, 2);
  });

  it('fails a change that a load has missed', async () => {
    const project = await projectWith(ROWS, INCREMENTAL);
    await project.load();
    await project.source.query(`update t set v = 'unstamped' where id = 1`);
    await expectSettled(project, 1);
    await project.load();
    await expectSettled(project, 0, ['different (1)']);
  });

  it('fails a mirror that has lost a row, even one that has changed in the source', async () => {
    const project = await projectWith(ROWS);
    await project.load();
    await project.source.query(WRITES);
    await project.target.query('delete from shop.t where id = 1');
    const { code, stdout } = await project.run('verify', '--settled', '--json');
    assert.equal(code, 1);
    assert.match(stdout, /5 rows are in the target, where the last load left 6/);
  });

  it('passes while writers run', async () => {
    const project = await projectWith(ROWS);
    let isWriting = true;
    const writer = (async () => {
      for (let id = 10; isWriting; id++) {
        await project.source.query(`insert into t values (${id}); delete from t where id = ${id - 3} and id > 6;
          update t set v = '${id}' where id = 1; select pg_sleep(0.005)`);
      }
    })();
    try {
      await project.load();
      for (let round = 0; round < 3; round++) await project.json('verify', '--settled');
    } finally {
      isWriting = false;
      await writer;
    }
  });

  it('follows rows into and out of a filter, through masks', async () => {
    const project = await projectWith(ROWS);
    const settings = {
      where: `v <> 'v6' and v <> 'out'`,
      fields: { id: { mask: 'permute' }, v: { mask: 'scramble' } },
    };
    project.catalog({ t: settings }, {}, { settings: { maskSecret: '${MASK_SECRET}' } });
    project.env.MASK_SECRET = 'sixteen characters or more';
    await project.load();
    await project.source.query(`update t set v = 'out' where id = 1; update t set v = 'in' where id in (2, 6)`);
    await expectSettled(project, 3);
    const id = (await project.target.query(`delete from shop.t where at::date = '2024-01-04' returning id`))[0]?.[0];
    await expectSettled(project, 3, [`missing (${id})`]);
  });

  it('counts copies where there is no key', async () => {
    const project = await projectWith(
      `create table t (v text); insert into t values ('a'), ('a'), ('b'), ('c'), ('d')`,
    );
    await project.load();
    await project.source.query(
      `insert into t values ('a'); update t set v = 'B' where v = 'b'; delete from t where v = 'c'`,
    );
    await expectSettled(project, 4);
    await project.target.query(`delete from shop.t where v = 'a'; insert into shop.t values ('c'), ('d')`);
    await expectSettled(project, 4, ['missing (a)', 'extra (c)', 'extra (d)']);
  });

  it('passes the rows that are yet to be appended', async () => {
    const project = await projectWith(ROWS, { mergeStrategy: 'append', watermark: 'at' });
    await project.load();
    await project.source.query(WRITES);
    await expectSettled(project, 2);
    await project.target.query(BY_HAND);
    await expectSettled(project, 2, [
      'different (3, v3, 2024-01-04 00:00:00+00)',
      'missing (4, v4, 2024-01-05 00:00:00+00)',
    ]);
  });

  it("passes the deletion of a key's newest version", async () => {
    const project = await projectWith(
      `create table t (id int, v text, at date); insert into t values (1, 'old', '2024-01-01'), (1, 'new', '2024-01-02'), (null, 'a', '2024-01-01')`,
      { mergeStrategy: 'fullDedupe', candidateKey: 'id', watermark: 'at' },
    );
    await project.load();
    await project.source.query(`delete from t where v = 'new'; update t set v = 'b' where id is null`);
    await expectSettled(project, 2);
  });

  it('does not take a load that widened a column for an edit', async () => {
    const project = await projectWith(ROWS);
    await project.load();
    await project.source.query('alter table t alter id type bigint');
    await project.load();
    await project.source.query(WRITES);
    await expectSettled(project, 3);
  });

  it('works on an embedded target, and with the state of an earlier release', async () => {
    const project = await projectWith(ROWS);
    project.catalog({ t: {} }, {}, { target: undefined });
    await project.load();
    await project.json('query', `update _tidemark.tables set last_load = last_load::jsonb - 'horizon'`);
    await project.source.query(WRITES);
    await project.json('query', 'insert into shop.t (id) values (99)');
    await expectSettled(project, 3, ['extra (99)']);
  });

  it("goes by a view's watermark, and compares everything without one or after a change of the filter", async () => {
    const project = await projectWith(`${ROWS} alter table t rename to base; create view t as table base`, {
      candidateKey: 'id',
    });
    await project.load();
    await project.source.query(`update base set v = 'x', at = '2024-02-01' where id = 1`);
    assert.match(
      await expectSettled(project, 0, ['different (1)']),
      /Every row was compared.*no watermark.*Load it incr/,
    );
    project.catalog({ t: { ...INCREMENTAL, candidateKey: 'id' } });
    await project.load();
    await project.source.query(
      `update base set v = 'y', at = '2024-03-01' where id = 2; delete from base where id = 6`,
    );
    assert.match(await expectSettled(project, 2), /going by "at" from 2024-0/);
    await project.source.query(`update base set v = 'unstamped' where id = 5`);
    await project.target.query(`update shop.t set v = 'edited' where id = 1`);
    await expectSettled(project, 2, ['different (1)', 'different (5)']);
    project.catalog({ t: { ...INCREMENTAL, candidateKey: 'id', where: 'id > 0' } });
    const all = ['different (1)', 'different (2)', 'different (5)', 'extra (6)'];
    assert.match(await expectSettled(project, 0, all), /because the filter changed/);
  });

  it('passes new, rewritten and removed files of a set', async () => {
    const files = { 'p_1.csv': 'id,v\n1,a\n3,c\n4,d\n', 'p_2.csv': 'id,v\n2,b\n5,e\n', 'p_3.csv': 'id,v\n1,z\n6,f\n' };
    const project = await csvProject(files, {
      t: { options: { files: 'p_*.csv' }, candidateKey: 'id', where: 'id < 50' },
    });
    await project.load();
    project.write('drops/p_2.csv', 'id,v\n2,B\n');
    project.write('drops/p_4.csv', 'id,v\n7,g\n70,h\n');
    rmSync(join(project.folder, 'drops/p_3.csv'));
    assert.match(await expectSettled(project, 5), /the files that it read/);
    await project.target.query(`${BY_HAND} insert into shop.t (id) values (99)`);
    await expectSettled(project, 5, FOUND);
  });

  it('compares all of a single file with no watermark', async () => {
    const project = await csvProject({ 't.csv': 'id,v\n1,a\n' }, { t: { candidateKey: 'id' } });
    await project.load();
    project.write('drops/t.csv', 'id,v\n1,b\n');
    assert.match(await expectSettled(project, 0, ['different (1)']), /single file with no watermark/);
  });
});
