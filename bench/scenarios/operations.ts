import assert from 'node:assert/strict';
import { EventsLoads } from '../events-loads';
import { runTidemark } from '../processes';
import type { Contender, Scenario } from '../scenario';
import { loadCatalog, writeCatalog } from '../set-up';

const CHECKS = `[{ notNull: [account, email] }, { condition: amount >= 0 }, { condition: "kind in ('order', 'refund', 'transfer', 'fee')" }]`;

export const checks: Scenario = {
  name: 'checks',
  description: 'a first load with three row checks, and the same with none',
  goals: { ratio: 1.1 },

  async prepare(setting) {
    const loads = await EventsLoads.prepare(setting);
    const contender = (name: string, entry: string, passed: string | null): Contender => ({
      name,
      run: () =>
        loads.useEntry(entry).withEmptyTarget(async (target) => {
          const measurement = await loads.load(target);
          assert.equal(
            await target.value(`select jsonb_array_length(last_load -> 'passed') from _tidemark.tables`),
            passed,
          );
          return measurement;
        }),
    });
    return { tidemark: contender('with checks', `{ checks: ${CHECKS} }`, '3'), peer: contender('without', '{}', null) };
  },
};

const OBJECTS = 3000;
const PAST_RUNS = 10_000;

export const status: Scenario = {
  name: 'status',
  description: `status and runs, over ${OBJECTS} loaded objects and ${PAST_RUNS} past runs of ten each`,
  goals: { ratio: 2 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const [source, target] = [await bench.server.createDatabase(), await bench.server.createDatabase()];
    for (let table = 0; table < OBJECTS; table++) {
      await source.query(`create table t${table} (id int primary key, v text); insert into t${table} values (1, 'a')`);
    }
    writeCatalog(bench.folder, loadCatalog('"*": { freshness: 1d }'));
    const contender = (command: string): Contender => ({
      name: command,
      run: () => runTidemark(bench, [command], { SOURCE_URL: source.url, TARGET_URL: target.url }),
    });
    await contender('load').run();
    // They are newer than that load, whose 3,000 objects `runs` would otherwise have to read.
    await target.query(`
      insert into _tidemark.runs (run_id, kind, status, environment, target, started_at, finished_at)
      select 'past-' || n, 'load', 'succeeded', 'default', 'lake', now() + n * interval '1 ms', now() + n * interval '1 ms'
      from generate_series(1, ${PAST_RUNS}) as n;
      insert into _tidemark.run_objects (run_id, name, status, read, inserted, updated, deleted, rejected, warnings)
      select 'past-' || n, 'app.public.t' || (n * 10 + k) % ${OBJECTS}, 'succeeded', 1, 0, 0, 0, 0, '[]'
      from generate_series(1, ${PAST_RUNS}) as n, generate_series(1, 10) as k;
      analyze`);
    // Its exit code is 0 only if every object is ok.
    return { tidemark: contender('status'), peer: contender('runs') };
  },
};
