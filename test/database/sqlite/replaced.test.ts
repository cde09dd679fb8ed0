import assert from 'node:assert/strict';
import { copyFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runSql, sqliteProject } from './fixture';

const SETTINGS = { mergeStrategy: 'incremental', watermark: 'at', candidateKey: 'id', lookback: '1m' };
const TABLE = 'create table t (id integer primary key, v text, at text);';
/** The last old row is beyond the first rows, which a load remembers. */
const rows = (first: string, last: string) => `
  insert into t select value, iif(value = 1, '${first}', 'x'), '2020-01-01 00:00' from generate_series(1, 1500);
  insert into t values (2000, '${last}', '2020-01-01 00:00'), (2001, 'x', '2024-01-01 00:00');`;

describe('a SQLite object that was replaced', () => {
  it('is read whole after a drop, a refill, or a change of file, and only then', async () => {
    const project = await sqliteProject(TABLE + rows('a', 'a'), SETTINGS);
    const [file, other] = [join(project.folder, 'shop.db'), join(project.folder, 'other.db')];
    const loaded = async () => {
      await project.load();
      return (await project.target.query('select v from shop.t where id in (1, 2000) order by id')).flat();
    };
    await project.load();
    runSql(project, `drop table t; ${TABLE} ${rows('a', 'b')}`);
    assert.deepEqual(await loaded(), ['a', 'b']);
    runSql(project, `delete from t; ${rows('c', 'c')}`);
    assert.deepEqual(await loaded(), ['c', 'c']);
    runSql(project, "update t set v = 'd' where id = 2000");
    copyFileSync(file, other);
    rmSync(file);
    renameSync(other, file);
    assert.deepEqual(await loaded(), ['c', 'd']);
    runSql(project, "delete from t where id = 5; update t set v = 'y', at = '2024-01-02 00:00' where id = 2");
    assert.equal((await project.load()).read, 2);
  });

  it('is read whole when it is a view that was redefined', async () => {
    const project = await sqliteProject(`${TABLE} ${rows('a', 'a')} create view w as select * from t;`);
    project.catalog({ w: SETTINGS });
    await project.load();
    runSql(project, "drop view w; create view w as select id, iif(id = 2000, 'b', v) as v, at from t;");
    assert.equal((await project.load()).updated, 1);
  });
});
