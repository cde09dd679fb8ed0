import assert from 'node:assert/strict';
import type { Database } from '../../test/support/postgres';
import { EVENTS_CATALOG } from '../events-loads';
import { createEventsDatabase } from '../events-table';
import { runTidemark } from '../processes';
import type { Measurement, Scenario } from '../scenario';
import { writeCatalog } from '../set-up';

/** The profile and the sample are taken between a savepoint and the commit, which the server's log dates. */
async function secondsProfiling(target: Database): Promise<number> {
  const log = (await target.value(`select pg_read_file(current_setting('data_directory') || '/../log')`)) ?? '';
  const lines = log.slice(log.lastIndexOf('\n', log.lastIndexOf(': savepoint profile'))).split('\n');
  const timeOf = (statement: string): number => {
    const line = lines.find((it) => it.includes(`: ${statement}`));
    assert.ok(line, `The server did not log "${statement}"`);
    return Date.parse(`${line.split(' ', 2).join('T')}Z`);
  };
  return (timeOf('commit') - timeOf('savepoint profile')) / 1000;
}

export const profiling: Scenario = {
  name: 'profiling',
  description: 'a first load, beside the same load less the time that its profile and sample took',
  goals: { ratio: 1.1 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const { server } = bench;
    const source = await createEventsDatabase(bench);
    const tidemark = (command: string, target: Database): Promise<Measurement> =>
      runTidemark(bench, [command], { SOURCE_URL: source.url, TARGET_URL: target.url });
    writeCatalog(bench.folder, EVENTS_CATALOG);
    await tidemark('extract', await server.createDatabase());

    let whole: Measurement = { seconds: NaN };
    async function loadLessProfile(): Promise<Measurement> {
      const target = await server.createDatabase();
      await server.admin.query(`alter database "${target.name}" set log_statement = 'all'`);
      await server.admin.query('checkpoint');
      whole = await tidemark('load', target);
      assert.equal(await target.value(`select jsonb_array_length(profile -> 'fields') from _tidemark.profiles`), '9');
      const seconds = whole.seconds - (await secondsProfiling(target));
      await server.dropDatabase(target);
      return { seconds };
    }

    // The peer runs first, so both figures are of one load.
    return {
      peer: { name: 'less profile', run: loadLessProfile },
      tidemark: { name: 'whole load', run: () => Promise.resolve(whole) },
    };
  },
};
