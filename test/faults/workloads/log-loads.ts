import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../../support/postgres';
import type { Entry, Table } from '../history';
import { exists, expectSame, readEntries } from '../oracle';
import { Finding, type Span, type Unit, type Workload } from '../workload';

interface Logged extends Table {
  settings: Record<string, unknown>;
  /** The target's rows that stand for the source's. */
  present?: string;
  passes?: (row: Entry) => boolean;
}

const keyed: Omit<Table, 'name'> = { constraints: 'primary key (id)', churn: ['update', 'delete'] };

export const TABLES: Logged[] = [
  { name: 'plain', ...keyed, settings: {} },
  { name: 'filtered', ...keyed, settings: { where: "kind <> 'D'" }, passes: ({ kind }) => kind !== 'D' },
  { name: 'flagged', ...keyed, settings: { deletes: 'soft' }, present: '_deleted_at is null' },
  { name: 'versions', ...keyed, settings: { mergeStrategy: 'history' }, present: '_valid_to is null' },
];

async function read(target: Session, { name, present }: Logged) {
  const rows = await readEntries(target, `shop.${name}`, present);
  if (!(await exists(target, '_tidemark.tables'))) return { rows, position: null, results: 0 };
  const [[position = null, results] = []] = await target.query(
    `select max(last_load ->> 'log'),
       (select count(*) from _tidemark.run_objects where name in ('shop.live.' || $1, 'shop.' || $1) and status = 'succeeded')
     from _tidemark.tables where target_table = $1`,
    [name],
  );
  return { rows, position, results: Number(results) };
}

/** Rows are read after their keys, so each key is as it was at some moment of the run, but not all at the same one. */
function expectRecent({ name, passes = () => true }: Logged, rows: Entry[], { history, from }: Span): void {
  const byId = (all: Entry[]) => new Map(all.map((row) => [row.id, row]));
  const stored = byId(rows);
  expectSame('The number of keys', stored.size, rows.length);
  const moments = Array.from({ length: history.last - from + 1 }, (_, at) =>
    byId(history.rowsAt(name, from + at).filter(passes)),
  );
  for (const id of new Set([...stored.keys(), ...(moments[0]?.keys() ?? [])])) {
    if (!moments.some((moment) => isDeepStrictEqual(moment.get(id), stored.get(id))))
      throw new Finding(`Key ${id} is not as it was at any step from ${from} on: ${JSON.stringify(stored.get(id))}.`);
  }
}

/** A table's rows, its position in the log and the record of its load. */
function unitOf(table: Logged): Unit {
  return {
    name: table.name,
    owns: (report) => report.name === `shop.live.${table.name}`,
    async observe(session) {
      const before = await read(session, table);
      return {
        async judge(target, span, reports) {
          const now = await read(target, table);
          if (now.results === before.results) {
            expectSame(
              'No load is on record, and the rows and the position are as before',
              isDeepStrictEqual(now, before),
              true,
            );
            return 'before';
          }
          expectSame('Loads on record', now.results, before.results + 1);
          expectRecent(table, now.rows ?? [], span);
          for (const { method, methodReason = '' } of before.rows ? reports : []) {
            if (!methodReason.includes('crashed')) expectSame(`The method (${methodReason})`, method, 'log');
          }
          return 'after';
        },
      };
    },
  };
}

export const logLoads: Workload = {
  name: 'load by the log',
  setUp: ['log', 'setup', 'shop', '--yes'],
  command: ['load'],
  catalog: {
    sources: {
      shop: {
        connection: 'source',
        objects: Object.fromEntries(
          TABLES.map(({ name, settings }) => [`live.${name}`, { loadStrategy: 'log', ...settings }]),
        ),
      },
    },
  },
  written: 'source',
  tables: TABLES,
  units: TABLES.map(unitOf),
};
