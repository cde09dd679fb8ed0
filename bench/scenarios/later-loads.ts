import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { Database, Row } from '../../test/support/postgres';
import { EventsLoads } from '../events-loads';
import type { Measurement, Scenario } from '../scenario';

const WATERMARK_MARGIN_MS = 5000;

/** Changes whenever a row is written, or even locked. */
function rowVersions(target: Database): Promise<Row[]> {
  return target.query('select sum(hashtextextended((id, ctid, xmin, xmax)::text, 0)) from app.events');
}

export const reload: Scenario = {
  name: 'reload',
  description: 'load --full of a table in which nothing has changed',
  goals: { ratio: 1.7, megabytes: 200 },

  async prepare(setting) {
    const loads = await EventsLoads.prepare(setting);
    const target = await loads.loadedTarget();
    const versions = await rowVersions(target);
    async function run(): Promise<Measurement> {
      const measurement = await loads.load(target, '--full');
      assert.deepEqual(await rowVersions(target), versions, 'a row was written');
      return measurement;
    }
    return { tidemark: { name: 'tidemark', run }, peer: loads.pipe };
  },
};

/**
 * `changed` is the condition for the rows that change in a turn, which counts from 0. With `grant`, the login has only
 * SELECT on that, and so can't see open transactions.
 */
function incrementalLoad(
  name: string,
  which: string,
  changed: (turn: number, rows: number) => string,
  grant?: string,
): Scenario {
  return {
    name,
    description: `an incremental load after 1% of the rows changed, ${which}`,
    goals: { ratio: grant === undefined ? 0.3 : undefined, megabytes: 200 },

    async prepare(setting) {
      const loads = await EventsLoads.prepare(setting);
      if (grant !== undefined) await loads.usePlainLogin(grant);
      const target = await loads.loadedTarget();
      let turns = 0;
      let since = '';
      const floor = grant === undefined ? await loads.bareUpdate(() => `updated_at >= '${since}'`) : undefined;
      async function run(): Promise<Measurement> {
        since = new Date().toISOString();
        await loads.changeSource(`update events set amount = amount + 1, updated_at = clock_timestamp()
          where ${changed(turns++ % 100, setting.rows)}`);
        // Or the watermark, which trails the clock, would have the next turn read these rows too.
        await setTimeout(WATERMARK_MARGIN_MS);
        return loads.load(target);
      }
      return { tidemark: { name: 'tidemark', run }, peer: loads.pipe, floor };
    },
  };
}

const spread = (turn: number): string => `id % 100 = ${turn}`;

export const incremental = incrementalLoad('incremental', 'spread over the table', spread);

export const incrementalPlain = incrementalLoad('incremental-plain', 'checked by transaction ids', spread, '');

export const incrementalChecksums = incrementalLoad(
  'incremental-checksums',
  'checked by checksums',
  spread,
  '(id, account, kind, email, note, amount, settled, due, updated_at)',
);

export const incrementalRecent = incrementalLoad(
  'incremental-recent',
  'with neighbouring keys',
  (turn, rows) => `(${rows} - id) * 100 / ${rows} = ${turn}`,
);

export const largeUpdate: Scenario = {
  name: 'large-update',
  description: 'the default load after a tenth of five times the rows changed',
  goals: { ratio: 1, megabytes: 200 },
  runs: 3,

  async prepare(setting) {
    const loads = (await EventsLoads.prepare({ ...setting, rows: setting.rows * 5 })).useEntry('{}');
    const target = await loads.loadedTarget();
    let turn = 0;
    const changed = (): string => `id % 10 = ${turn % 10}`;
    async function run(): Promise<Measurement> {
      turn++;
      await loads.changeSource(`update events set amount = amount + 1 where ${changed()}`);
      return loads.load(target);
    }
    return { tidemark: { name: 'tidemark', run }, peer: loads.pipe, floor: await loads.bareUpdate(changed) };
  },
};
