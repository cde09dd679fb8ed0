import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LogFollower } from '../../../server/src/db/sqlite/log-follower';
import { copyDatabase } from '../../../server/src/db/sqlite/private-copy';
import { runSql, sqliteProject, withWriter } from './fixture';

const ROWS = 40_000;
const TABLE = 'pragma journal_mode = wal; create table t (id integer primary key, n int, pad blob);';

describe('a SQLite database whose log keeps starting anew', () => {
  it('is copied as it was at one moment', async () => {
    const project = await sqliteProject(
      `${TABLE} insert into t select value, 0, zeroblob(3000) from generate_series(1, ${ROWS});`,
    );
    const [file, folder] = [join(project.folder, 'shop.db'), join(project.folder, 'copy')];
    mkdirSync(folder);
    const writer = spawn('sqlite3', ['-bail', file]);
    const closed = once(writer, 'close');
    const add = (amount: number) => `update t set n = n + ${amount} where id = (select abs(random()) % ${ROWS} + 1);`;
    const transfer = `begin; ${add(1)} ${add(-1)} commit;\n`;
    writer.stdin.write(`pragma synchronous = off; ${transfer} pragma wal_autocheckpoint = 40;\n`);
    await once(writer.stdout, 'data');
    const timer = setInterval(() => writer.stdin.write(transfer), 1);
    try {
      const { path } = await copyDatabase(file, folder);
      const found = execFileSync('sqlite3', [path, 'select count(*), sum(n) from t; pragma quick_check']);
      assert.equal(found.toString(), `${ROWS}|0\nok\n`);
    } finally {
      clearInterval(timer);
      writer.stdin.end();
      await closed;
    }
  });

  it('is followed across a restart of the log, but not across one that went unseen', async () => {
    const project = await sqliteProject(`${TABLE} create table u (n); create table w (n);`);
    const insert = (table: string) => `insert into ${table} (n) values (1);`;
    const restart = `pragma wal_checkpoint(restart); ${insert('w')}`;
    await withWriter(project, insert('t'), async () => {
      const log = new LogFollower(join(project.folder, 'shop.db-wal'));
      log.stop();
      runSql(project, insert('u') + restart);
      assert.deepEqual(log.takeWritten()?.pages, new Set([2, 3]));
      runSql(project, insert('u') + restart + restart);
      assert.equal(log.takeWritten(), undefined);
    });
  });
});
