import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../../test/support/postgres';
import { runPyarrow } from '../../test/support/pyarrow';
import { assertArrived, createEventsDatabase, EVENTS_COLUMNS, fingerprint } from '../events-table';
import { runTidemark, secondsOf, startPsql, succeeded } from '../processes';
import type { Measurement, Scenario } from '../scenario';
import { intoEmptyTarget, writeCatalog } from '../set-up';

const CATALOG = `connections:
  drops: files:drops
  lake: \${TARGET_URL}
target: lake
sources:
  drops:
    objects:
      events: { candidateKey: [id] }
`;

/** With pyarrow's defaults: Snappy, dictionaries, and row groups of about a million rows. */
const CSV_TO_PARQUET = `
from pyarrow import csv
types = {'account': pa.int32(), 'amount': pa.decimal128(12, 2), 'updated_at': pa.timestamp('us', 'UTC')}
options = csv.ConvertOptions(column_types=types, strings_can_be_null=True, true_values=['t'], false_values=['f'])
pq.write_table(csv.read_csv('events.csv', convert_options=options), 'drops/events.parquet')`;

type Write = (folder: string, psql: (sql: string) => Promise<void>) => Promise<unknown>;

const quoted = (...path: string[]): string => `'${join(...path).replaceAll("'", "''")}'`;

function typedLoad(name: string, kind: string, goals: Scenario['goals'], write: Write): Scenario {
  return {
    name,
    description: `one ${kind} file into an empty PostgreSQL database, with a key`,
    goals,

    async prepare(setting) {
      const bench = { ...setting, server: await setting.postgres() };
      const { server, folder } = bench;
      console.log(`  ${bench.rows.toLocaleString('en')} rows`);
      const psql = (database: Database, ...sql: string[]): Promise<void> =>
        succeeded(startPsql(bench, database, sql, 'pipe'));

      mkdirSync(join(folder, 'drops'));
      writeCatalog(folder, CATALOG);
      const csv = quoted(folder, 'events.csv');
      const source = await createEventsDatabase(bench);
      const expected = await fingerprint(source, 'events');
      await psql(source, 'set datestyle = iso', `\\copy events to ${csv} csv header`);
      await write(folder, (sql) => psql(source, sql));
      await server.dropDatabase(source);

      const intoEmpty = (table: string, load: (target: Database) => Promise<Measurement>): Promise<Measurement> =>
        intoEmptyTarget(bench, load, (target) => assertArrived(target, table, expected));
      const copy = [
        `create table events (${EVENTS_COLUMNS})`,
        `\\copy events from ${csv} csv header`,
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

export const parquetLoad = typedLoad('parquet-load', 'Parquet', { ratio: 2, megabytes: 400 }, (folder) =>
  runPyarrow(folder, CSV_TO_PARQUET),
);

export const jsonLoad = typedLoad('jsonl-load', 'JSON Lines', { ratio: 3, megabytes: 200 }, (folder, psql) =>
  psql(`\\copy (select row_to_json(events) from events) to ${quoted(folder, 'drops', 'events.jsonl')}`),
);
