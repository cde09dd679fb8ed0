import assert from 'node:assert/strict';
import type { Database } from '../../test/support/postgres';
import { assertArrived, createEventsDatabase, EVENTS_COLUMNS, fingerprint } from '../events-table';
import { runTidemark, secondsOf, startPsql, succeeded } from '../processes';
import type { Bench, Measurement, Scenario } from '../scenario';
import { intoEmptyTarget, loadCatalog, writeCatalog } from '../set-up';
import { onCopy } from '../staging';

/** Stages the rows and gives each stored one a new hash. It goes by the key, which `append` can't count on. */
const REHASH = [
  `create temporary table stage (${EVENTS_COLUMNS}, added integer)`,
  'copy stage from stdin (format binary)',
  'analyze stage (id)',
  `set work_mem = '256MB'`,
  `update app.events t set _rowhash = encode(sha256(convert_to(s::text, 'UTF8')), 'hex') from stage s where s.id = t.id`,
];

async function rehashByHand(bench: Bench, source: Database, target: Database): Promise<Measurement> {
  const seconds = await secondsOf(() => {
    const writer = startPsql(bench, target, REHASH, ['pipe', 'ignore', 'pipe']);
    const reader = startPsql(
      bench,
      source,
      ['copy events to stdout (format binary)'],
      ['ignore', writer.stdin, 'pipe'],
    );
    writer.stdin?.destroy();
    return Promise.all([reader, writer].map(succeeded));
  });
  return { seconds };
}

/** `filling` is a statement that gives the source's rows values of their own in the new column. */
function afterAdding(name: string, what: string, filling?: string): Scenario {
  return {
    name,
    description: `an "append" load after the source got a column ${what}, and the first load`,
    goals: { ratio: 1.5 },
    runs: 3,

    async prepare(setting) {
      const bench = { ...setting, server: await setting.postgres() };
      const source = await createEventsDatabase(bench);
      writeCatalog(bench.folder, loadCatalog('public.events: { mergeStrategy: append, watermark: updated_at }'));
      const load = (target: Database): Promise<Measurement> =>
        runTidemark(bench, ['load'], { SOURCE_URL: source.url, TARGET_URL: target.url });
      const loaded = await bench.server.createDatabase();
      await load(loaded);
      await loaded.query('vacuum (freeze, analyze)');

      await source.query('alter table events add added integer default 0');
      if (filling) await source.query(filling);
      await source.query('vacuum (freeze, analyze) events');
      // The table has no unique index.
      const expected = (await fingerprint(source, 'events')).map((row) => [...row.slice(0, 2), '0']);
      const check = (target: Database): Promise<void> => assertArrived(target, 'app.events', expected);

      async function loadAgain(target: Database): Promise<Measurement> {
        const measurement = await load(target);
        await check(target);
        assert.equal(await target.value('select count(added) from app.events'), '0');
        return measurement;
      }

      const byHand = (target: Database): Promise<Measurement> => rehashByHand(bench, source, target);
      return {
        peer: { name: 'first load', run: () => intoEmptyTarget(bench, load, check) },
        tidemark: { name: 'column added', run: () => onCopy(bench, loaded, loadAgain) },
        floor: filling === undefined ? undefined : { name: 'bare update', run: () => onCopy(bench, loaded, byHand) },
      };
    },
  };
}

export const appendColumn = afterAdding('append-column', 'with a default');
export const appendBackfilled = afterAdding(
  'append-backfilled',
  'with another value in each row',
  'alter table events alter added type integer using id',
);
