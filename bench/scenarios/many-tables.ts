import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Database, Row } from '../../test/support/postgres';
import { createEventsDatabase, EVENTS_COLUMNS, fingerprint } from '../events-table';
import { runTidemark, secondsOf, startPsql, succeeded } from '../processes';
import type { Bench, Contender, Measurement, Scenario } from '../scenario';
import { intoEmptyTarget, loadCatalog, writeCatalog } from '../set-up';

const TABLES = Array.from({ length: 500 }, (_, index) => `events_${index}`);
const ROWS = 100;
const JOBS = 4;
const SAMPLE_ROWS = 2;
const FIELDS = ['id', 'account', 'kind', 'email', 'note', 'amount', 'settled', 'due', 'updated_at'];

const CATALOG = loadCatalog('"*": {}');

/** Each table has rows of its own, so that one copied into the wrong table is noticed. */
async function createTables(bench: Bench): Promise<Database> {
  const source = await createEventsDatabase({ ...bench, rows: TABLES.length * ROWS });
  for (const [index, table] of TABLES.entries()) {
    await source.query(`create table ${table} (${EVENTS_COLUMNS}, primary key (id));
      insert into ${table} select * from events where id between ${index * ROWS + 1} and ${(index + 1) * ROWS}`);
  }
  await source.query('drop table events');
  await source.query('vacuum (freeze, analyze)');
  return source;
}

async function fingerprints(database: Database, schema: string): Promise<Row[][]> {
  const found: Row[][] = [];
  for (const table of TABLES) found.push(await fingerprint(database, `${schema}.${table}`));
  return found;
}

/** With `tables` it takes only those. */
function dumpAndRestore(bench: Bench, source: Database, target: Database, tables: string[] = []): Promise<unknown> {
  const writer = startPsql(bench, target, [], ['pipe', 'ignore', 'pipe']);
  const connection = ['-h', '127.0.0.1', '-p', String(source.port), '-U', source.login.user, source.name];
  const only = tables.length > 0 ? [`--table=(${tables.join('|')})`] : [];
  const reader = spawn(join(bench.server.bin, 'pg_dump'), [...only, ...connection], {
    stdio: ['ignore', writer.stdin, 'pipe'],
    env: { PGPASSWORD: source.login.password },
  });
  writer.stdin?.destroy();
  return Promise.all([reader, writer].map(succeeded));
}

/** As many tables at once as a load takes. Each has its fields sorted, as for a profile, and a sample saved. */
async function dumpAndSort(bench: Bench, source: Database, target: Database): Promise<void> {
  const lists = FIELDS.map((name) => `array_agg(${name}::text order by ${name})`).join(', ');
  const profile = (table: string): string =>
    `select ${lists} from ${table}; insert into samples select to_jsonb(t) from ${table} t limit ${SAMPLE_ROWS}`;
  await target.query('create table samples (cells jsonb)');
  const lanes = Array.from({ length: JOBS }, (_, lane) => TABLES.filter((_, index) => index % JOBS === lane));
  await Promise.all(
    lanes.map(async (tables) => {
      await dumpAndRestore(bench, source, target, tables);
      await succeeded(startPsql(bench, target, tables.map(profile), ['ignore', 'ignore', 'pipe']));
    }),
  );
}

export const manyTables: Scenario = {
  name: 'many-tables',
  description: `${TABLES.length} tables of ${ROWS} rows into an empty PostgreSQL database`,
  goals: { ratio: 1, megabytes: 200 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const { server } = bench;
    const source = await createTables(bench);
    const expected = await fingerprints(source, 'public');
    const tidemark = (command: string, target: Database): Promise<Measurement> =>
      runTidemark(bench, [command], { SOURCE_URL: source.url, TARGET_URL: target.url });
    writeCatalog(bench.folder, CATALOG);
    await tidemark('extract', await server.createDatabase());

    async function loadAndProfile(target: Database): Promise<Measurement> {
      const measurement = await tidemark('load', target);
      assert.equal(await target.value('select count(*) from _tidemark.profiles'), String(TABLES.length));
      return measurement;
    }

    const intoEmpty = (schema: string, load: (target: Database) => Promise<Measurement>): Promise<Measurement> =>
      intoEmptyTarget(bench, load, async (target) =>
        assert.deepEqual(await fingerprints(target, schema), expected, 'The tables differ from the source'),
      );

    const bare = (name: string, copy: typeof dumpAndSort | typeof dumpAndRestore): Contender => ({
      name,
      run: () =>
        intoEmpty('public', async (target) => ({ seconds: await secondsOf(() => copy(bench, source, target)) })),
    });

    return {
      tidemark: { name: 'tidemark', run: () => intoEmpty('app', loadAndProfile) },
      peer: bare('pg_dump pipe', dumpAndRestore),
      floor: bare('bare profiles', dumpAndSort),
    };
  },
};
