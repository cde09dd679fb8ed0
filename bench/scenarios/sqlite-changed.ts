import assert from 'node:assert/strict';
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { watchCopies } from '../../test/support/copies';
import { runTidemark } from '../processes';
import type { Bench, Contender, Scenario } from '../scenario';
import { loadCatalog, writeCatalog } from '../set-up';
import { runSqlite, SQLITE_FILE } from '../sqlite-file';

const TABLES = Array.from({ length: 10 }, (_, index) => `events_${index}`);
const CHANGED_IN_EACH = 15;

export const sqliteChanged: Scenario = {
  name: 'sqlite-changed',
  description: 'a load of 150 changed rows in ten tables of a SQLite file, against one from a file a tenth the size',
  goals: { ratio: 2 },
  runs: 3,

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    return {
      tidemark: await changedAmong(bench, 'tidemark', bench.rows),
      peer: await changedAmong(bench, 'a tenth', bench.rows / 10),
    };
  },
};

async function changedAmong(bench: Bench, name: string, rows: number): Promise<Contender> {
  const folder = join(bench.folder, String(rows));
  mkdirSync(folder);
  writeCatalog(folder, loadCatalog('"*": { mergeStrategy: incremental, watermark: updated_at }'));
  const each = (sql: (table: string) => string): string => runSqlite(folder, TABLES.map(sql).join('\n'));
  each(
    (
      table,
    ) => `create table ${table} (id integer primary key, amount integer, note text, due date, updated_at datetime);
      insert into ${table} select value, 0, hex(randomblob(60)), date('2020-01-01', (value % 900) || ' days'),
        datetime('2000-01-01', (10 * value) || ' minutes') from generate_series(1, ${Math.ceil(rows / TABLES.length)});`,
  );
  const size = (): number => statSync(join(folder, SQLITE_FILE)).size;
  console.log(`  ${name}: ${(size() / 1e6).toFixed(0)} MB`);
  const target = await bench.server.createDatabase();
  const env = { SOURCE_URL: `sqlite:${SQLITE_FILE}`, TARGET_URL: target.url };
  await runTidemark({ ...bench, folder }, ['load'], env);
  await target.query('vacuum analyze');
  let turns = 0;
  return {
    name,
    async run() {
      turns++;
      each(
        (table) => `update ${table} set amount = amount + 1, updated_at = datetime() where id <= ${CHANGED_IN_EACH};`,
      );
      const copies = watchCopies(folder);
      const measurement = await runTidemark({ ...bench, folder }, ['load'], { ...env, ...copies.env });
      assert.deepEqual(copies.sizes(), [size()], 'The file is copied once.');
      for (const table of TABLES) {
        assert.equal(Number(await target.value(`select sum(amount) from app.${table}`)), turns * CHANGED_IN_EACH);
      }
      return measurement;
    },
  };
}
