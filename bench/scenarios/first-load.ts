import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../../test/support/postgres';
import { assertArrived, createEventsDatabase, fingerprint } from '../events-table';
import { runPipe } from '../pipe';
import { runTidemark } from '../processes';
import type { Measurement, Scenario } from '../scenario';

export const EVENTS_CATALOG = `connections:
  app: \${SOURCE_URL}
  lake: \${TARGET_URL}
target: lake
sources:
  app:
    objects:
      public.events: { mergeStrategy: incremental, watermark: updated_at }
`;

export const firstLoad: Scenario = {
  name: 'first-load',
  description: 'one table from PostgreSQL into an empty PostgreSQL database',
  goals: { ratio: 1.5, megabytes: 200 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    console.log(
      `  ${bench.rows.toLocaleString('en')} rows, PostgreSQL ${await bench.server.admin.value('show server_version')}`,
    );
    const { server } = bench;
    const source = await createEventsDatabase(bench);
    const expected = await fingerprint(source, 'events');
    const tidemark = (command: string, target: Database): Promise<Measurement> =>
      runTidemark(bench, [command], { SOURCE_URL: source.url, TARGET_URL: target.url });

    writeFileSync(join(bench.folder, 'bench.catalog.yaml'), EVENTS_CATALOG);
    await tidemark('extract', await server.createDatabase());

    async function intoEmpty(table: string, load: (target: Database) => Promise<Measurement>): Promise<Measurement> {
      const target = await server.createDatabase();
      // Neither side should pay for writing out what the other left behind.
      await server.admin.query('checkpoint');
      const measurement = await load(target);
      await assertArrived(target, table, expected);
      await server.dropDatabase(target);
      return measurement;
    }

    return {
      tidemark: { name: 'tidemark', run: () => intoEmpty('app.events', (target) => tidemark('load', target)) },
      peer: { name: 'psql | psql', run: () => intoEmpty('events', (target) => runPipe(bench, source, target)) },
    };
  },
};
