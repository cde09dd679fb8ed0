import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Database, Row } from '../test/support/postgres';
import { createEventsDatabase, EVENTS_COLUMNS, fingerprint } from './events-table';
import { runTidemark, secondsOf, startPsql, succeeded } from './processes';
import type { Bench, Measurement, Scenario } from './scenario';
import { intoEmptyTarget, writeCatalog } from './set-up';

/** Makes the folder `drops`, and a catalog that loads it into TARGET_URL. `entry` is its one line under `objects`. */
export function createDrops(folder: string, entry: string): string {
  const drops = join(folder, 'drops');
  mkdirSync(drops, { recursive: true });
  writeCatalog(
    folder,
    `connections:
  drops: files:drops
  lake: \${TARGET_URL}
target: lake
sources:
  drops:
    objects:
      ${entry}
`,
  );
  return drops;
}

export interface Delivery {
  bench: Bench;
  /** Has the table `events`. */
  source: Database;
  /** Where the file goes. */
  drops: string;
  /** The peer's file. */
  csv: string;
  /** Writes the rows of a query to a file, in COPY's text format. */
  copyTo: (query: string, path: string) => Promise<void>;
}

interface FileLoad extends Omit<Scenario, 'prepare'> {
  /** The file's name in the catalog, if that is not `events`. */
  object?: string;
  /** A statement that takes from `events` what the format can't hold. */
  coarsen?: string;
  checksum?: (database: Database, table: string) => Promise<Row[]>;
  deliver: (delivery: Delivery) => unknown;
}

/** Booleans are spelt out, as `t` and `f` are text to Tidemark. */
const EXPORT = 'select id, account, kind, email, note, amount, settled::text, due, updated_at from events';

const quoted = (path: string): string => `'${path.replaceAll("'", "''")}'`;

/** A first load of the events from one file, beside `\copy` of the same rows from CSV. */
export function fileLoad({
  object = 'events',
  coarsen,
  checksum = fingerprint,
  deliver,
  ...facts
}: FileLoad): Scenario {
  return {
    ...facts,

    async prepare(setting) {
      const bench = { ...setting, server: await setting.postgres() };
      console.log(`  ${bench.rows.toLocaleString('en')} rows`);
      const psql = (database: Database, ...sql: string[]): Promise<void> =>
        succeeded(startPsql(bench, database, sql, 'pipe'));

      const drops = createDrops(bench.folder, `${object}: { candidateKey: [id] }`);
      const csv = join(bench.folder, 'events.csv');
      const source = await createEventsDatabase(bench);
      if (coarsen) await source.query(coarsen);
      const expected = await checksum(source, 'events');
      const copyTo = (query: string, path: string, options = ''): Promise<void> =>
        psql(source, 'set datestyle = iso', `\\copy (${query}) to ${quoted(path)} ${options}`);
      await copyTo(EXPORT, csv, 'csv header');
      await deliver({ bench, source, drops, csv, copyTo });
      await bench.server.dropDatabase(source);

      const intoEmpty = (table: string, load: (target: Database) => Promise<Measurement>): Promise<Measurement> =>
        intoEmptyTarget(bench, load, async (target) =>
          assert.deepEqual(await checksum(target, table), expected, `${table} differs from the source`),
        );
      const copy = [
        `create table events (${EVENTS_COLUMNS})`,
        `\\copy events from ${quoted(csv)} csv header`,
        'alter table events add primary key (id)',
      ];
      return {
        tidemark: {
          name: 'tidemark',
          run: () => intoEmpty('drops.events', (target) => runTidemark(bench, ['load'], { TARGET_URL: target.url })),
        },
        peer: {
          name: 'psql \\copy',
          run: () => intoEmpty('events', async (target) => ({ seconds: await secondsOf(() => psql(target, ...copy)) })),
        },
      };
    },
  };
}
