import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startMariaDb, type MariaDbServer, type MariaDbSession } from '../../test/support/mariadb';
import type { Database, Row } from '../../test/support/postgres';
import { runTidemark, secondsOf, startPsql, succeeded } from '../processes';
import type { Bench, Measurement, Scenario, Setting } from '../scenario';
import { intoEmptyTarget, loadCatalog, writeCatalog } from '../set-up';

const CATALOG = loadCatalog('events: { mergeStrategy: incremental, watermark: updated_at }');

/** Nine mixed columns. There is no index but the key, since pgloader would build it and Tidemark would not. */
async function createEvents(source: MariaDbSession, rows: number): Promise<void> {
  await source.query(`
    create table events (id bigint primary key, account int, kind varchar(20), email varchar(80), note text,
      amount decimal(12, 2), settled smallint, due date, updated_at datetime(6));
    insert into events
    select seq, seq * 7919 % 50000, elt(seq % 4 + 1, 'order', 'refund', 'transfer', 'fee'),
      concat('account', seq * 7919 % 50000, '@example.com'), if(seq % 10 > 0, md5(seq), null),
      seq * 104729 % 10000000 / 100, seq % 3 = 0, date '2024-01-01' + interval seq % 365 day,
      timestamp '2024-01-01 00:00:00' + interval seq * 15485863 % 31536000 * 1000001 microsecond
    from seq_1_to_${rows}`);
}

/** The row count and a checksum of every value, each in its database's words. */
const VALUES = "'|', id, account, kind, email, note, amount, settled, due";
const SOURCE_SUM = `select count(*), sum(cast(conv(left(md5(concat_ws(${VALUES}, updated_at)), 8), 16, 10) as unsigned))
  from events`;

function targetSum(target: Database, table: string): Promise<Row[]> {
  const line = `concat_ws(${VALUES}, to_char(updated_at, 'YYYY-MM-DD HH24:MI:SS.US'))`;
  return target.query(`select count(*), sum(('x' || left(md5(${line}), 8))::bit(32)::bigint) from ${table}`);
}

async function runPgloader(folder: string, sourceUrl: string, target: Database): Promise<Measurement> {
  const commands = join(folder, 'events.load');
  writeFileSync(commands, `load database from ${sourceUrl} into ${target.url};\n`, { mode: 0o600 });
  const args = ['--quiet', '--root-dir', join(folder, 'pgloader'), commands];
  const env = { PATH: process.env.PATH, HOME: folder, TZ: 'UTC' };
  return { seconds: await secondsOf(() => succeeded(spawn('pgloader', args, { env }))) };
}

/** MariaDB's own client, piped into COPY. It would take the text "NULL" for NULL, which the events do not have. */
async function runBarePipe(bench: Bench, mariadb: MariaDbServer, name: string, target: Database): Promise<Measurement> {
  const write = [
    `create table events (id bigint not null, account integer, kind varchar(20), email varchar(80), note text,
      amount numeric(12, 2), settled smallint, due date, updated_at timestamp)`,
    "copy events from stdin (null 'NULL')",
    'alter table events add primary key (id)',
  ];
  const { user, password } = mariadb.login;
  const place = ['--no-defaults', '--host=127.0.0.1', `--port=${mariadb.port}`, `--user=${user}`, name];
  const args = [...place, '--batch', '--quick', '--skip-column-names', '--execute=select * from events'];
  const env = { PATH: process.env.PATH, MYSQL_PWD: password };
  const seconds = await secondsOf(() => {
    const writer = startPsql(bench, target, write, ['pipe', 'ignore', 'pipe']);
    const reader = spawn('mariadb', args, { env, stdio: ['ignore', writer.stdin, 'pipe'] });
    writer.stdin?.destroy();
    return Promise.all([reader, writer].map(succeeded));
  });
  return { seconds };
}

async function startEvents(setting: Setting) {
  const bench = { ...setting, server: await setting.postgres() };
  const mariadb = await startMariaDb({ args: ['--innodb-buffer-pool-size=512M', '--innodb-log-file-size=256M'] });
  const { name, session } = await mariadb.createDatabase();
  console.log(`  ${bench.rows.toLocaleString('en')} rows, ${(await session.query('select version()'))[0]?.[0]}`);
  await createEvents(session, bench.rows);
  writeCatalog(bench.folder, CATALOG);
  return { bench, mariadb, name, session };
}

type Change = (turn: number) => string;

/** An incremental load after a change, beside `load --full`. The login has these privileges. */
function besideFullLoad(facts: Omit<Scenario, 'prepare'>, entry: string, privileges: string, change: Change): Scenario {
  return {
    ...facts,

    async prepare(setting) {
      const { bench, mariadb, name, session } = await startEvents(setting);
      writeCatalog(
        bench.folder,
        loadCatalog(`events: { mergeStrategy: incremental, watermark: updated_at, ${entry} }`),
      );
      await session.query(`create user plain identified by 'p'; grant ${privileges} on *.* to plain`);
      const url = mariadb.url(name, { user: 'plain', password: 'p' });
      const target = await bench.server.createDatabase();
      async function load(...flags: string[]): Promise<Measurement> {
        const measurement = await runTidemark(bench, ['load', ...flags], { SOURCE_URL: url, TARGET_URL: target.url });
        assert.deepEqual(await targetSum(target, 'app.events'), await session.query(SOURCE_SUM));
        return measurement;
      }
      await load();
      let turns = 0;
      async function run(): Promise<Measurement> {
        await session.query(change(turns++));
        return load();
      }
      return {
        tidemark: { name: 'tidemark', run, close: mariadb.remove },
        peer: { name: 'load --full', run: () => load('--full') },
      };
    },
  };
}

export const mariadbChecked = besideFullLoad(
  {
    name: 'mariadb-checked',
    description: 'an incremental load from MariaDB after 1% of the rows changed, as a login with only SELECT',
    goals: { megabytes: 250 },
  },
  '',
  'select',
  (turn) => `update events set amount = amount + 1,
    updated_at = timestamp '2025-06-01 00:00:00' + interval ${turn} day + interval id microsecond where id % 100 = ${turn}`,
);

export const mariadbDeletes = besideFullLoad(
  {
    name: 'mariadb-deletes',
    description: 'an incremental load from MariaDB with "deletes: hard", with 1% of the rows deleted',
    goals: { ratio: 0.33, megabytes: 150 },
  },
  'deletes: hard',
  'select, process',
  (turn) => `delete from events where id % 100 = ${turn}`,
);

export const mariadbLoad: Scenario = {
  name: 'mariadb-load',
  description: 'one table from MariaDB into an empty PostgreSQL database',
  goals: { ratio: 0.3, megabytes: 250 },

  async prepare(setting) {
    const { bench, mariadb, name, session } = await startEvents(setting);
    const { server, folder } = bench;
    const expected = await session.query(SOURCE_SUM);
    mariadb.closeSessions();
    const url = mariadb.url(name);
    const tidemark = (command: string, target: Database): Promise<Measurement> =>
      runTidemark(bench, [command], { SOURCE_URL: url, TARGET_URL: target.url });

    await tidemark('extract', await server.createDatabase());

    const intoEmpty = (table: string, load: (target: Database) => Promise<Measurement>): Promise<Measurement> =>
      intoEmptyTarget(bench, load, async (target) =>
        assert.deepEqual(await targetSum(target, table), expected, `${table} differs from the source`),
      );

    return {
      tidemark: {
        name: 'tidemark',
        run: () => intoEmpty('app.events', (target) => tidemark('load', target)),
        close: mariadb.remove,
      },
      peer: { name: 'pgloader', run: () => intoEmpty(`${name}.events`, (target) => runPgloader(folder, url, target)) },
      floor: {
        name: 'bare pipe',
        run: () => intoEmpty('events', (target) => runBarePipe(bench, mariadb, name, target)),
      },
    };
  },
};
