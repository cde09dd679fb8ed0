/** Jobs that are easy to do by holding everything. Their times are stated beside that of a plain job of the same size. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { QueryReport } from '../../server/src/protocol/jobs';
import { runTidemark, secondsOf, startPsql, succeeded } from '../processes';
import type { Bench, Contender, Measurement, Scenario } from '../scenario';
import { intoEmptyTarget, loadCatalog, writeCatalog } from '../set-up';
import { runSqlite, SQLITE_FILE } from '../sqlite-file';

const BLOB_MB = 100;
const REJECTS = 600;

function inFolder(bench: Bench, name: string, entry: string): Bench {
  const folder = join(bench.folder, name);
  mkdirSync(folder);
  writeCatalog(folder, loadCatalog(entry));
  return { ...bench, folder };
}

function together(all: Measurement[]): Measurement {
  return {
    seconds: all.reduce((sum, { seconds }) => sum + seconds, 0),
    megabytes: Math.max(...all.map(({ megabytes }) => megabytes ?? NaN)),
  };
}

export const memoryBlob: Scenario = {
  name: 'memory-blob',
  description: `a load of one SQLite blob of ${BLOB_MB} MB, against the same bytes in 1,000 rows`,
  goals: { megabytes: 4 * BLOB_MB },
  runs: 1,

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const blobs = (name: string, count: number): Contender => {
      const own = inFolder(bench, String(count), 'files: {}');
      runSqlite(
        own.folder,
        `create table files (id integer primary key, content blob);
         insert into files select value, randomblob(${Math.ceil((BLOB_MB * bench.rows) / count)}) from generate_series(1, ${count});
         select writefile('${join(own.folder, 'first')}', content) from files where id = 1;`,
      );
      const expected = createHash('md5')
        .update(readFileSync(join(own.folder, 'first')))
        .digest('hex');
      const run = (): Promise<Measurement> =>
        intoEmptyTarget(
          own,
          (target) => runTidemark(own, ['load'], { SOURCE_URL: `sqlite:${SQLITE_FILE}`, TARGET_URL: target.url }),
          async (target) => {
            const found = await target.query('select count(*), min(md5(content)) filter (where id = 1) from app.files');
            assert.deepEqual(found, [[String(count), expected]]);
          },
        );
      return { name, run };
    };
    return { tidemark: blobs('tidemark', 1), peer: blobs('1,000 rows', 1000) };
  },
};

export const memoryRejects: Scenario = {
  name: 'memory-rejects',
  description: `a load that rejects ${REJECTS} rows of 1 MB, and their list, against a load that takes them`,
  goals: { megabytes: 200 },
  runs: 1,

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const count = Math.ceil((REJECTS * bench.rows) / 1e6);
    const source = await bench.server.createDatabase();
    await source.query(`create table notes (id integer primary key, amount text, note text);
      insert into notes select n, 'n/a', repeat(md5(n::text), 31250) from generate_series(1, ${count}) n`);
    const env = (url: string): NodeJS.ProcessEnv => ({ SOURCE_URL: source.url, TARGET_URL: url });
    const rejecting = inFolder(
      bench,
      'rejecting',
      'notes: { rejectionThreshold: unlimited, fields: { amount: { type: integer } } }',
    );
    const taking = inFolder(bench, 'taking', 'notes: {}');
    const listing = join(rejecting.folder, 'listing');
    const holds = (table: string) => async (target: typeof source) =>
      assert.equal(Number(await target.value(`select count(*) from ${table}`)), count);
    const reject = async ({ url }: typeof source): Promise<Measurement> => {
      const load = await runTidemark(rejecting, ['load'], env(url));
      const list = await runTidemark(rejecting, ['rejects', '--json', '--limit', String(count)], env(url), listing);
      assert.ok(statSync(listing).size > count * 1e6);
      return together([load, list]);
    };
    const take = ({ url }: typeof source): Promise<Measurement> => runTidemark(taking, ['load'], env(url));
    return {
      tidemark: { name: 'tidemark', run: () => intoEmptyTarget(bench, reject, holds('_tidemark.rejects')) },
      peer: { name: 'no rejects', run: () => intoEmptyTarget(bench, take, holds('app.notes')) },
    };
  },
};

export const memoryQuery: Scenario = {
  name: 'memory-query',
  description: 'a query of all the rows as a table and as JSON, against psql printing them twice',
  goals: { megabytes: 200 },
  runs: 1,

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const { folder, rows } = bench;
    const database = await bench.server.createDatabase();
    writeCatalog(folder, loadCatalog('notes: {}'));
    const sql = `select n, md5(n::text) as code, n / 100.0 as amount, date '2020-01-01' + n % 900 as due
      from generate_series(1, ${rows}) n`;
    const output = join(folder, 'output');
    const query = (...flags: string[]): Promise<Measurement> =>
      runTidemark(bench, ['query', ...flags, sql], { SOURCE_URL: database.url, TARGET_URL: database.url }, output);
    const run = async (): Promise<Measurement> => {
      const table = await query();
      assert.equal(readFileSync(output, 'utf8').split('\n').length, rows + 4);
      const json = await query('--json');
      const report = JSON.parse(readFileSync(output, 'utf8')) as QueryReport;
      assert.deepEqual([report.rows.length, report.rowCount, report.rows.at(-1)?.[0]], [rows, rows, String(rows)]);
      return together([table, json]);
    };
    const psql = async (): Promise<Measurement> => ({
      seconds: await secondsOf(() => succeeded(startPsql(bench, database, [`\\o ${output}`, sql, sql], 'pipe'))),
    });
    return { tidemark: { name: 'tidemark', run }, peer: { name: 'psql', run: psql } };
  },
};
