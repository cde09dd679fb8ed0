import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../../support/postgres';
import type { Entry, Table } from '../history';
import { byId, exists, expectRows, expectSame, lastByRef, readEntries, stepOf } from '../oracle';
import type { Unit, Workload } from '../workload';

interface Loaded extends Table {
  settings: { watermark?: 'stamp' | 'id'; [key: string]: unknown };
  key?: 'id' | 'ref';
  /** What the target holds of the source's rows, if not all. */
  kept?: (rows: Entry[]) => Entry[];
}

const keyed = { constraints: 'primary key (id)', key: 'id' as const };
const versioned = { key: 'ref' as const, churn: [], kept: (rows: Entry[]) => lastByRef(rows, byId) };

const TABLES: Loaded[] = [
  {
    name: 'mirror',
    ...keyed,
    churn: ['update', 'delete'],
    settings: { where: "kind <> 'D'" },
    kept: (rows) => rows.filter(({ kind }) => kind !== 'D'),
  },
  { name: 'keyless', churn: ['update', 'delete'], settings: {} },
  { name: 'stamped', ...keyed, churn: ['update'], settings: { mergeStrategy: 'incremental', watermark: 'stamp' } },
  { name: 'direct', ...keyed, churn: ['update'], settings: { mergeStrategy: 'direct', watermark: 'stamp' } },
  { name: 'log', churn: [], settings: { mergeStrategy: 'append', watermark: 'stamp' } },
  { name: 'deduped', ...versioned, settings: { mergeStrategy: 'fullDedupe', watermark: 'id', candidateKey: 'ref' } },
  {
    name: 'versions',
    ...versioned,
    settings: { mergeStrategy: 'incremental', watermark: 'id', candidateKey: 'ref', lookback: 1 },
  },
];

async function read(target: Session, name: string) {
  const rows = await readEntries(target, `shop.${name}`);
  if (!(await exists(target, '_tidemark.tables'))) return { rows, watermark: null, newest: null, results: 0 };
  const [[watermark = null, newest = null, results] = []] = await target.query(
    `select max(watermark), max(newest),
       (select count(*) from _tidemark.run_objects where name = 'shop.live.' || $1 and status = 'succeeded')
     from _tidemark.tables where target_table = $1`,
    [name],
  );
  return { rows, watermark, newest, results: Number(results) };
}

function countUpdated(key: 'id' | 'ref', before: Entry[], after: Entry[]): number {
  const steps = new Map(before.map((row) => [row[key], row.step]));
  return after.filter((row) => (steps.get(row[key]) ?? row.step) !== row.step).length;
}

/** A table's rows, its watermark and the record of its load. */
function unitOf({ name, key, settings, kept = (rows) => rows }: Loaded): Unit {
  return {
    name,
    owns: (report) => report.name === `shop.live.${name}`,
    async observe(session) {
      const before = await read(session, name);
      return {
        async judge(target, span, reports) {
          const { rows = [], ...state } = await read(target, name);
          const { rows: earlier = [], ...earlierState } = before;
          if (isDeepStrictEqual(rows, earlier)) {
            expectSame('The table exists', await exists(target, `shop.${name}`), before.rows !== undefined);
            expectSame('The rows are as before, and the state is', state, earlierState);
            return 'before';
          }
          expectRows('The table', rows, kept(span.history.rowsAt(name, stepOf(rows, span))));
          expectSame('Loads on record', state.results, before.results + 1);
          if (settings.watermark && settings.mergeStrategy !== 'fullDedupe') {
            const [[newest, sound] = []] = await target.query(
              `select max(${settings.watermark}), $1 <= max(${settings.watermark}) from shop.${name}`,
              [state.watermark],
            );
            expectSame('The newest value on record', state.newest, newest);
            expectSame(`The watermark ${state.watermark} is not past ${newest}`, sound, 't');
          }
          for (const { inserted, updated, deleted } of reports) {
            expectSame('Reported growth', inserted - deleted, rows.length - earlier.length);
            expectSame('Reported updates', updated, key ? countUpdated(key, earlier, rows) : 0);
          }
          return 'after';
        },
      };
    },
  };
}

export const loads: Workload = {
  name: 'load',
  command: ['load'],
  catalog: {
    sources: {
      shop: {
        connection: 'source',
        objects: Object.fromEntries(
          TABLES.map(({ name, settings }) => [`live.${name}`, { enabled: true, ...settings }]),
        ),
      },
    },
  },
  written: 'source',
  tables: TABLES,
  units: TABLES.map(unitOf),
};
