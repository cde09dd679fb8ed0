import { assertArrived, createEventsDatabase, fingerprint } from '../events-table';
import { runPipe } from '../pipe';
import { runTidemark } from '../processes';
import type { Measurement, Scenario } from '../scenario';
import type { Database } from '../../test/support/postgres';
import { loadCatalog, writeCatalog } from '../set-up';
import { onCopy } from '../staging';

const CATALOG = `${loadCatalog('public.events: {}')}workspaces:
  qa:
    schemas:
      qa: { app: [public.events] }
`;

export const populate: Scenario = {
  name: 'populate',
  description: 'overwriting a full sandbox table from PostgreSQL, beside a pipe into a new table',
  goals: { ratio: 1.5, megabytes: 200 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const { server } = bench;
    const source = await createEventsDatabase(bench);
    // So that both sides build the same index, the primary key.
    await source.query('drop index events_updated_at_idx');
    const expected = await fingerprint(source, 'events');
    const fill = (target: Database): Promise<Measurement> =>
      runTidemark(bench, ['populate', 'qa'], { SOURCE_URL: source.url, TARGET_URL: target.url });

    writeCatalog(bench.folder, CATALOG);
    const filled = await server.createDatabase();
    await fill(filled);
    await filled.query('vacuum analyze');

    const measure = (table: string, write: (target: Database) => Promise<Measurement>): Promise<Measurement> =>
      onCopy(bench, filled, async (target) => {
        const measurement = await write(target);
        await assertArrived(target, table, expected);
        return measurement;
      });
    return {
      tidemark: { name: 'tidemark', run: () => measure('qa.events', fill) },
      peer: { name: 'psql | psql', run: () => measure('events', (target) => runPipe(bench, source, target)) },
    };
  },
};
