import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { runJob } from '../../server/src/engine/run-job';
import { messageOf } from '../../server/src/protocol/failure';
import type { ObjectReport } from '../../server/src/protocol/runs';
import { startPostgres, type Database, type PostgresServer, type Session } from '../support/postgres';
import type { Round, SourceKind } from './history';
import { csvDriver } from './sources/csv';
import { mariaDbDriver } from './sources/mariadb';
import { postgresDriver } from './sources/postgres';
import type { SourceDriver } from './sources/source';
import { sqliteDriver } from './sources/sqlite';
import { rank, timeText, type Values } from './table';

export interface Target {
  columns: string[];
  rows: Values[];
  saved: string | null;
}

export type Outcome = { report: ObjectReport } | { error: string };

/** The servers and the engine, which all histories share. Each history has a table of its own. */
export class Stage {
  private readonly drivers = new Map<SourceKind, SourceDriver>();
  private readonly logged = new Set<string>();
  private tables = 0;

  private constructor(
    private readonly run: typeof runJob,
    private readonly server: PostgresServer,
    readonly target: Database,
    private readonly session: Session,
  ) {}

  /** The engine runs in this process, from the sources of `checkout`, whose `dist` must be built. */
  static async start(checkout = join(__dirname, '..', '..')): Promise<Stage> {
    // The release has its entrance under the second name.
    const entrance = ['run-job.ts', 'jobs.ts']
      .map((name) => resolve(checkout, 'server/src/engine', name))
      .find(existsSync);
    const engine = createRequire(__filename)(entrance ?? checkout);
    const server = await startPostgres({
      settings: { max_prepared_transactions: 20, wal_level: 'logical', wal_writer_delay: '10ms' },
    });
    const target = await server.createDatabase();
    return new Stage(engine.runJob, server, target, await target.session());
  }

  newTableName(): string {
    return `t${++this.tables}`;
  }

  async driver(kind: SourceKind): Promise<SourceDriver> {
    const start = {
      postgres: () => postgresDriver(this.server),
      mariadb: mariaDbDriver,
      sqlite: () => sqliteDriver,
      csv: () => csvDriver,
    }[kind];
    const driver = this.drivers.get(kind) ?? (await start());
    this.drivers.set(kind, driver);
    return driver;
  }

  /** Once for each kind of source, before any of its transactions is open: a new slot would wait for those. */
  async setUpLog(kind: SourceKind, folder: string): Promise<void> {
    if (this.logged.has(kind)) return;
    const context = { folder, signal: new AbortController().signal, emit() {} };
    const { status, needs } = await this.run('logSetup', { source: 'shop', yes: true }, context);
    if (status === 'failed') throw new Error(needs.flatMap(({ problem }) => problem ?? []).join(' '));
    this.logged.add(kind);
  }

  /** Has an error exactly where the command line exits 1. */
  async load(folder: string, flag: Round['flag']): Promise<Outcome> {
    const request = { selectors: [], full: flag === '--full', allowDeletes: flag === '--allow-deletes', yes: true };
    try {
      const run = await this.run('load', request, { folder, signal: new AbortController().signal, emit() {} });
      const [report] = run.objects;
      if (run.status === 'succeeded' && report) return { report };
      return { error: [run.error, ...run.objects.map(({ error }) => error)].filter(Boolean).join(' ') };
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  /** A row that is flagged as deleted, and a version that has ended, are left out. */
  async read(table: string): Promise<Target> {
    const names = `select attname from pg_attribute where attrelid = to_regclass($1) and attnum > 0 and not attisdropped`;
    const columns = (await this.session.query(`${names} order by attnum`, [`shop.${table}`])).map(String);
    if (columns.length === 0) return { columns, rows: [], saved: null };
    const present = ['_deleted_at', '_valid_to'].filter((name) => columns.includes(name)).join();
    const rows = await this.session.query(
      `select * from shop.${table} t where coalesce(${present || 'null'}) is null order by t::text`,
    );
    const saved = await this.session.query('select watermark from _tidemark.tables where target_table = $1', [table]);
    const spelt = (name: string, value: string | null) => (name === 'at' && value ? timeText(rank(value)) : value);
    return {
      columns,
      rows: rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, spelt(name, row[at] ?? null)]))),
      saved: saved[0]?.[0] ?? null,
    };
  }

  async drop(table: string): Promise<void> {
    await this.session.query(`drop table if exists shop.${table} cascade`);
  }

  async remove(): Promise<void> {
    for (const driver of this.drivers.values()) await driver.close();
    await this.target.closeSessions();
    this.server.remove();
  }
}
