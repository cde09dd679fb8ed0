import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../../test/support/postgres';
import { assertArrived, createEventsDatabase, EVENTS_COLUMNS, fingerprint } from '../events-table';
import { runTidemark, secondsOf, startPsql, succeeded } from '../processes';
import type { Measurement, Scenario } from '../scenario';
import { intoEmptyTarget, writeCatalog } from '../set-up';

const CATALOG = `connections:
  drops: csv:drops
  lake: \${TARGET_URL}
target: lake
sources:
  drops:
    objects:
      events: { candidateKey: [id] }
`;

const EXPORT = 'select id, account, kind, email, note, amount, settled::text, due, updated_at from events';

export const csvLoad: Scenario = {
  name: 'csv-load',
  description: 'one CSV file into an empty PostgreSQL database, with a key',
  goals: { ratio: 3, megabytes: 250 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const { server, folder } = bench;
    console.log(`  ${bench.rows.toLocaleString('en')} rows`);
    const psql = (database: Database, ...sql: string[]): Promise<void> =>
      succeeded(startPsql(bench, database, sql, 'pipe'));

    mkdirSync(join(folder, 'drops'));
    writeCatalog(folder, CATALOG);
    const file = `'${join(folder, 'drops', 'events.csv').replaceAll("'", "''")}'`;
    const source = await createEventsDatabase(bench);
    const expected = await fingerprint(source, 'events');
    await psql(source, 'set datestyle = iso', `\\copy (${EXPORT}) to ${file} csv header`);
    await server.dropDatabase(source);

    const intoEmpty = (table: string, load: (target: Database) => Promise<Measurement>): Promise<Measurement> =>
      intoEmptyTarget(bench, load, (target) => assertArrived(target, table, expected));

    const copy = [
      `create table events (${EVENTS_COLUMNS})`,
      `\\copy events from ${file} csv header`,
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
