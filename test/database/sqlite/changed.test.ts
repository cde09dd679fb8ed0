import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { watchCopies } from '../../support/copies';
import { changes, objectNamed, type Project } from '../../support/project';
import { runSql, sqliteProject } from './fixture';

const INCREMENTAL = { mergeStrategy: 'incremental', watermark: 'at' };
const TABLE = `create table t (id integer primary key, v, at datetime);
  insert into t values (1, 1, '2024-01-01 00:00'), (2, 2, '2024-02-01 00:00'), (3, 3, '2024-03-01 00:00');`;

async function loaded(sql = TABLE, settings = {}): Promise<Project> {
  const project = await sqliteProject(sql, { ...INCREMENTAL, ...settings });
  await project.load();
  return project;
}

const values = async (project: Project) => (await project.rows()).map(([, v]) => v);

describe('a later load from SQLite', () => {
  it('scans no unchanged row for types, until the schema changes', async () => {
    const filler = `insert into t select -value, 0, '2023-01-01 00:00' from generate_series(1, 1000);`;
    const project = await loaded(TABLE + filler);
    // Past the first 1,000 rows, only a scan would come upon this text, and then read everything again.
    runSql(project, `update t set v = 'x' where id = 1; insert into t values (4, 4, '2024-04-01 00:00');`);
    const report = await project.load();
    assert.deepEqual([report.method, changes(report)], ['watermark', { inserted: 1 }]);
    runSql(project, 'create table other (a);');
    await project.load();
    assert.deepEqual((await values(project)).slice(-4), ['x', '2', '3', '4']);
  });

  it('widens a column for a new type in a changed row, and stores each reject once', async () => {
    const project = await loaded(`${TABLE} alter table t add note default 'a';`, { rejectionThreshold: 1 });
    runSql(
      project,
      `insert into t values (4, 4, '2024-04-01 00:00', cast(x'ff' as text));
       insert into t select value, value, '2024-04-01 00:00', hex(zeroblob(50000)) from generate_series(5, 7);
       insert into t values (8, 2.5, '2024-04-02 00:00', 'a');`,
    );
    assert.equal((await project.load()).rejected, 1);
    assert.deepEqual(await values(project), ['1', '2', '3', '5', '6', '7', '2.5']);
    assert.equal((await project.json('rejects')).total, 1);
    runSql(project, `delete from t where id = 4; insert into t values (9, x'00', '2024-05-01 00:00', 'a');`);
    await project.load();
    assert.equal((await values(project)).at(-1), '\\x00');
  });

  it('fails at a new type under "drift: hold", and at a stamp that is no time', async () => {
    const project = await loaded();
    project.catalog({ t: INCREMENTAL }, { drift: 'hold' });
    await project.load();
    runSql(project, `insert into t values (4, 'x', '2024-04-01 00:00');`);
    assert.match(await project.loadError(), /drifted.*hold/);
    runSql(project, 'update t set v = 4, at = 17 where id = 4;');
    assert.match(await project.loadError(), /watermark|drifted/);
    assert.deepEqual(await values(project), ['1', '2', '3']);
  });

  it("agrees with verify after a field's first value, and after its last odd one has gone", async () => {
    const project = await loaded(`${TABLE} update t set v = null;`);
    for (const sql of [
      `insert into t values (4, '2024-01-31T10:00', '2024-04-01 00:00');`,
      `insert into t values (5, 'soon', '2024-05-01 00:00');`,
      `update t set v = null, at = '2024-06-01 00:00' where id = 5;`,
    ]) {
      runSql(project, sql);
      await project.load();
      await project.json('verify');
    }
  });

  it('notices that a key has got a NULL', async () => {
    const project = await loaded(TABLE.replace('id integer', 'id int'));
    runSql(project, `insert into t values (null, 4, '2024-04-01 00:00'), (null, 5, '2024-04-01 00:00');`);
    assert.match(await project.loadError(), /key/i);
  });

  it('copies the file once for all of its jobs, also when some fail', async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    const tables = names.map((name) => `create table ${name} as select * from t;`).join('');
    const project = await sqliteProject(
      `pragma journal_mode = wal; ${TABLE} ${tables} update a set v = cast(x'ff' as text);`,
    );
    project.catalog({ '*': {} });
    const copies = watchCopies(project.folder);
    Object.assign(project.env, copies.env);
    const run = await project.failedRun();
    assert.deepEqual(
      names.map((name) => objectNamed(run, name).inserted),
      [0, 3, 3, 3, 3, 3],
    );
    assert.deepEqual(copies.sizes(), [statSync(join(project.folder, 'shop.db')).size]);
  });
});
