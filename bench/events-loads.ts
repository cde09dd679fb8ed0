import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Database, PostgresServer, Row } from '../test/support/postgres';
import { assertArrived, createEventsDatabase, fingerprint } from './events-table';
import { runChangesPipe, runNodePipe, runPgcopydb, runPipe } from './pipe';
import { runTidemark } from './processes';
import type { Bench, Contender, Measurement, Setting } from './scenario';
import { loadCatalog, writeCatalog } from './set-up';

export const EVENTS_CATALOG = loadCatalog('public.events: { mergeStrategy: incremental, watermark: updated_at }');

/** A source with the events table and a catalog for it, and the loads that scenarios time. Each checks its rows. */
export class EventsLoads {
  private expected: Row[] = [];
  private loaded = 'app.events';

  private constructor(
    private readonly bench: Bench,
    private readonly source: Database,
    private sourceUrl = source.url,
  ) {}

  /** `note` is SQL for that column's value in row `n`. The source is on the targets' server, unless one is given. */
  static async prepare(setting: Setting, note?: string, sourceServer?: PostgresServer): Promise<EventsLoads> {
    const bench = { ...setting, server: await setting.postgres() };
    const version = await bench.server.admin.value('show server_version');
    console.log(`  ${bench.rows.toLocaleString('en')} rows, PostgreSQL ${version}`);
    const loads = new EventsLoads(
      bench,
      await createEventsDatabase({ ...bench, server: sourceServer ?? bench.server }, note),
    );
    loads.expected = await fingerprint(loads.source, 'events');
    writeCatalog(bench.folder, EVENTS_CATALOG);
    await loads.withEmptyTarget((target) => loads.tidemark(target, ['extract']));
    return loads;
  }

  readonly pipe: Contender = {
    name: 'psql | psql',
    run: () =>
      this.withEmptyTarget((target) => this.measure(target, 'events', () => runPipe(this.bench, this.source, target))),
  };

  readonly nodePipe: Contender = {
    name: 'bare Node',
    run: () => this.withEmptyTarget((target) => this.measure(target, 'events', () => runNodePipe(this.source, target))),
  };

  readonly pgcopydb: Contender = {
    name: 'pgcopydb',
    run: () =>
      this.withEmptyTarget((target) =>
        this.measure(target, 'events', () => runPgcopydb(this.bench, this.source, target)),
      ),
  };

  /** Updates a copy of its own with the rows that `changed` names. It takes its turn after they have been changed. */
  async bareUpdate(changed: () => string): Promise<Contender> {
    const target = await this.bench.server.createDatabase();
    await runPipe(this.bench, this.source, target);
    await target.query('vacuum (freeze, analyze) events');
    const update = (): Promise<Measurement> => runChangesPipe(this.bench, this.source, target, changed());
    return { name: 'bare update', run: () => this.measure(target, 'events', update) };
  }

  /** The first load of a new catalog, which has to write the metadata too. */
  firstLoad(): Promise<Measurement> {
    rmSync(join(this.bench.folder, 'metadata'), { recursive: true });
    return this.withEmptyTarget((target) => this.load(target));
  }

  /** From here on, Tidemark reads as a login that has nothing but SELECT on `what`. */
  async usePlainLogin(what = ''): Promise<void> {
    const login = await this.bench.server.createLogin();
    await this.source.query(`grant select ${what} on events to ${login.user}`);
    this.sourceUrl = this.source.urlFor(login);
  }

  /** From here on, the catalog has this entry for the table, and the source's rows are looked for in `loaded`. */
  useEntry(entry: string, loaded = 'app.events'): this {
    writeCatalog(this.bench.folder, loadCatalog(`public.events: ${entry}`));
    this.loaded = loaded;
    return this;
  }

  load(target: Database, ...flags: string[]): Promise<Measurement> {
    return this.measure(target, this.loaded, () => this.tidemark(target, ['load', ...flags]));
  }

  /** Throws with what the command printed, if it finds a difference. */
  verify(target: Database): Promise<Measurement> {
    return this.measure(target, this.loaded, () => this.tidemark(target, ['verify']));
  }

  /** `setUp` is a command to run before the load. */
  async loadedTarget(setUp?: string[]): Promise<Database> {
    const target = await this.bench.server.createDatabase();
    if (setUp) await this.tidemark(target, setUp);
    await this.load(target);
    return target;
  }

  async withEmptyTarget<T>(work: (target: Database) => Promise<T>): Promise<T> {
    const target = await this.bench.server.createDatabase();
    const result = await work(target);
    await this.bench.server.dropDatabase(target);
    return result;
  }

  async changeSource(sql: string): Promise<void> {
    await this.source.query(sql);
    await this.source.query('vacuum (freeze, analyze) events');
    this.expected = await fingerprint(this.source, 'events');
  }

  private async measure(target: Database, table: string, work: () => Promise<Measurement>): Promise<Measurement> {
    // Neither side should pay for writing out what the other left behind.
    await this.bench.server.admin.query('checkpoint');
    const measurement = await work();
    await assertArrived(target, table, this.expected);
    return measurement;
  }

  private tidemark(target: Database, args: string[]): Promise<Measurement> {
    return runTidemark(this.bench, args, { SOURCE_URL: this.sourceUrl, TARGET_URL: target.url });
  }
}
