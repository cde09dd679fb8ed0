import assert from 'node:assert/strict';
import { changes, createProject, objectNamed, type Settings } from '../../support/project';
import { INCREMENTAL, loaded, projectWith, TWO_ROWS } from './tables';

interface Cause {
  before?: Settings;
  after?: Settings;
  targetSql?: string;
  reason: RegExp;
}

const CAUSES: Record<string, Cause> = {
  filter_removed: { before: { where: 'id > 1' }, reason: /filter|where/i },
  parameter_changed: { before: { where: 'id >= $low' }, after: { where: 'id >= $low' }, reason: /parameter|filter/i },
  key_changed: { after: { candidateKey: ['id', 'v'] }, reason: /key/i },
  watermark_changed: { after: { watermark: 'other_at' }, reason: /watermark/i },
  field_disabled: { after: { fields: { other_at: false } }, reason: /field/i },
  field_enabled: { before: { fields: { v: false } }, reason: /field/i },
  table_dropped: { targetSql: 'drop table', reason: /table/i },
  table_emptied: { targetSql: 'delete from', reason: /empt/i },
};

describe('stale state', () => {
  it('reads everything once, says why and duplicates nothing, whatever the cause', async () => {
    const causes = Object.entries(CAUSES);
    const tables = causes.map(
      ([name]) => `create table ${name} (id int primary key, v text, at timestamptz, other_at timestamptz);
        insert into ${name} values (1, 'a', '2024-01-01', '2020-01-01'), (2, 'b', '2024-01-02', '2020-01-02');`,
    );
    const project = await createProject(tables.join(''));
    const configure = (when: 'before' | 'after', low: number) => {
      const objects = Object.fromEntries(causes.map(([name, cause]) => [name, cause[when] ?? {}]));
      project.catalog(objects, { defaults: INCREMENTAL }, { parameters: { low } });
    };
    configure('before', 2);
    await project.json('load');
    configure('after', 1);
    for (const [name, { targetSql }] of causes) if (targetSql) await project.target.query(`${targetSql} shop.${name}`);

    const reread = await project.json('load');
    const next = await project.json('load');
    for (const [name, { reason }] of causes) {
      const { read, warnings } = objectNamed(reread, name);
      assert.deepEqual([name, read, await loaded(project, name)], [name, 2, '1:a 2:b']);
      assert.match(warnings.join().replaceAll(name, ''), reason);
      assert.deepEqual([name, objectNamed(next, name).read], [name, 1]);
    }
  });

  it('notices another source database, and deletes nothing in an incremental load', async () => {
    const project = await projectWith(TWO_ROWS, INCREMENTAL);
    await project.load();
    const other = await project.sourceServer.createDatabase();
    await other.query(`${TWO_ROWS} delete from t; insert into t values (3, 'c', '2020-01-01')`);
    project.env.SHOP_URL = other.url;
    assert.match((await project.load()).warnings.join(), /source|database/i);
    assert.equal(await loaded(project), '1:a 2:b 3:c');
  });

  it('waits for --full under reread: manual, and keeps warning until then', async () => {
    const project = await projectWith(TWO_ROWS, { ...INCREMENTAL, reread: 'manual', where: 'id > 1' });
    await project.load();
    project.catalog({ t: { ...INCREMENTAL, reread: 'manual' } });
    assert.match((await project.load()).warnings.join(), /--full/);
    assert.match((await project.load()).warnings.join(), /--full/);
    assert.equal(await loaded(project), '2:b');
    await project.load('--full');
    assert.equal(await loaded(project), '1:a 2:b');
    assert.deepEqual((await project.load()).warnings, []);
  });

  it('does not take the advance of $run_time for a changed filter', async () => {
    const project = await projectWith(TWO_ROWS, { ...INCREMENTAL, where: 'at < $run_time' });
    await project.load();
    assert.equal((await project.load()).read, 1);
  });

  it('duplicates nothing when the merge strategy changes to append and back', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    project.catalog({ t: { mergeStrategy: 'append' } });
    await project.source.query(`update t set v = 'z' where id = 1`);
    await project.load();
    assert.equal(await loaded(project), '1:a 1:z 2:b');
    project.catalog({ t: {} });
    await project.load();
    assert.equal(await loaded(project), '1:z 2:b');
  });

  it('appends nothing again when a field is added, retyped or disabled', async () => {
    const table = `create table t (id int, v text, n int); insert into t values (1, 'a', 5), (1, 'a', 5)`;
    const project = await projectWith(table, { mergeStrategy: 'append' });
    await project.load();
    await project.source.query(`alter table t add tier text default 'basic', alter id type bigint`);
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual(changes(await project.load()), {});
    project.catalog({ t: { mergeStrategy: 'append', fields: { n: false } } });
    await project.source.query(`insert into t values (2, 'b', 6)`);
    await project.load();
    assert.equal(await loaded(project), '1:a 1:a 2:b');
  });
});
