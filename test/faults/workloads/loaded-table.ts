import { isDeepStrictEqual } from 'node:util';
import type { ObjectReport } from '../../../server/src/protocol/runs';
import type { Entry, Table } from '../history';
import { exists, expectRows, expectSame, expectVersions, readEntries, readVersions, stepOf } from '../oracle';
import type { Reader } from '../places/place';
import { Finding, type Span, type Unit } from '../workload';

export interface Loaded extends Table {
  settings: { watermark?: 'stamp' | 'id'; [key: string]: unknown };
  key?: 'id' | 'ref';
  /** What the target holds of the source's rows, if not all. */
  kept?: (rows: Entry[]) => Entry[];
}

/** The `objects` of a source. The tables are so small that a few steps' deletions would set off the brake. */
export function objectsOf(tables: Loaded[], prefix = ''): object {
  return Object.fromEntries(
    tables.map(({ name, settings }) => [prefix + name, { enabled: true, maxDeletePercent: 100, ...settings }]),
  );
}

async function read(target: Reader, { name, settings }: Loaded) {
  const table = `shop.${name}`;
  const isHistory = settings.mergeStrategy === 'history';
  const present = isHistory ? '_valid_to is null' : settings.deletes === 'soft' ? '_deleted_at is null' : 'true';
  const rows = await readEntries(target, table, present);
  const versions = isHistory ? await readVersions(target, table) : undefined;
  const [[watermark = null, newest = null, position = null, results = 0] = []] = (await exists(
    target,
    '_tidemark.tables',
  ))
    ? await target.query(
        `select max(watermark), max(newest), max(last_load ->> 'log'),
           (select count(*) from _tidemark.run_objects where name in ('shop.live.' || $1, 'shop.' || $1) and status = 'succeeded')
         from _tidemark.tables where target_table = $1`,
        [name],
      )
    : [];
  return { rows, versions, state: { watermark, newest, position, results: Number(results) } };
}

type Found = Awaited<ReturnType<typeof read>>;

/** Rows are read after their keys, so each key is as it was at some moment of the run, but not all at the same one. */
function expectRecent({ name, kept = (rows) => rows }: Loaded, rows: Entry[], { history, from }: Span): void {
  const byId = (all: Entry[]) => new Map(all.map((row) => [row.id, row]));
  const stored = byId(rows);
  expectSame('The number of keys', stored.size, rows.length);
  const moments = Array.from({ length: history.last - from + 1 }, (_, at) =>
    byId(kept(history.rowsAt(name, from + at))),
  );
  for (const id of new Set([...stored.keys(), ...(moments[0]?.keys() ?? [])])) {
    if (!moments.some((moment) => isDeepStrictEqual(moment.get(id), stored.get(id))))
      throw new Finding(`Key ${id} is not as it was at any step from ${from} on: ${JSON.stringify(stored.get(id))}.`);
  }
}

async function expectWatermark(target: Reader, { name, settings }: Loaded, { watermark, newest }: Found['state']) {
  if (!settings.watermark || settings.mergeStrategy === 'fullDedupe') return;
  const [[highest, sound] = []] = await target.query(
    `select max(${settings.watermark}), $1 <= max(${settings.watermark}) from shop.${name}`,
    [watermark],
  );
  expectSame('The newest value on record', newest, highest);
  expectSame(`The watermark ${watermark} is not past ${highest}`, sound, 't');
}

function expectCounts({ key }: Loaded, before: Entry[], after: Entry[], report: ObjectReport): void {
  const steps = new Map(before.map((row) => [key && row[key], row.step]));
  const updated = key ? after.filter((row) => (steps.get(row[key]) ?? row.step) !== row.step).length : 0;
  expectSame('Reported growth', report.inserted - report.deleted, after.length - before.length);
  expectSame('Reported updates', report.updated, updated);
}

/** A table's rows, where its next load starts, and the record of its load. */
export function tableUnit(table: Loaded): Unit {
  const { name, settings, kept = (rows) => rows } = table;
  return {
    name,
    owns: (report) => [`shop.live.${name}`, `shop.${name}`].includes(report.name),
    async observe(session) {
      const before = await read(session, table);
      return {
        async judge(target, span, reports) {
          const now = await read(target, table);
          if (now.state.results === before.state.results) {
            expectSame('No load is on record, and the state is', now.state, before.state);
            expectSame('No load is on record, and the table is as before', isDeepStrictEqual(now, before), true);
            return 'before';
          }
          expectSame('Loads on record', now.state.results, before.state.results + 1);
          const { rows = [] } = now;
          if (settings.loadStrategy === 'log') {
            expectRecent(table, rows, span);
            for (const { method, methodReason = '' } of before.rows ? reports : []) {
              if (!methodReason.includes('crashed')) expectSame(`The method (${methodReason})`, method, 'log');
            }
          } else {
            expectRows('The table', now.rows, kept(span.history.rowsAt(name, stepOf(rows, span))));
            await expectWatermark(target, table, now.state);
            for (const report of reports) expectCounts(table, before.rows ?? [], rows, report);
          }
          if (now.versions) expectVersions(before.versions ?? [], now.versions);
          return 'after';
        },
      };
    },
  };
}
