import { isDeepStrictEqual } from 'node:util';
import { COLUMNS, type Entry } from './history';
import type { Reader } from './places/place';
import { Finding, type Span } from './workload';

const FIELDS = Object.keys(COLUMNS) as (keyof Entry)[];

export async function exists(session: Reader, relation: string): Promise<boolean> {
  return (await session.query('select to_regclass($1)', [relation]))[0]?.[0] !== null;
}

/** Undefined if there is no such table, which is not the same as an empty one. */
export async function readEntries(session: Reader, table: string, where = 'true'): Promise<Entry[] | undefined> {
  if (!(await exists(session, table))) return undefined;
  const rows = await session.query(`select ${FIELDS.join(', ')} from ${table} where ${where} order by id, step`);
  return rows.map((row) => Object.fromEntries(FIELDS.map((field, index) => [field, row[index]])) as unknown as Entry);
}

/** The step that these rows must be a copy of. */
export function stepOf(rows: Entry[], { from }: Span): number {
  const step = rows.reduce((highest, row) => Math.max(highest, Number(row.step)), -1);
  if (step < from) throw new Finding(`It changed, but holds nothing after step ${step}. The run began at ${from}.`);
  return step;
}

/** For each `ref`, the row that comes last in `order`. */
export function lastByRef(rows: Entry[], order: (a: Entry, b: Entry) => number): Entry[] {
  return [...new Map([...rows].sort(order).map((row) => [row.ref, row])).values()];
}

export function byId(a: Entry, b: Entry): number {
  return Number(a.id) - Number(b.id);
}

/** In any order, but each row as often. */
export function expectRows(what: string, actual: Entry[] | undefined, expected: Entry[], fields = FIELDS): void {
  if (!actual) throw new Finding(`${what} does not exist.`);
  const surplus = new Map<string, number>();
  const count = (row: Entry, by: number) => {
    const text = JSON.stringify(fields.map((field) => row[field]));
    surplus.set(text, (surplus.get(text) ?? 0) + by);
  };
  for (const row of actual) count(row, 1);
  for (const row of expected) count(row, -1);
  const problems = Object.entries({ missing: -1, extra: 1 }).flatMap(([label, sign]) => {
    const rows = [...surplus].filter(([, by]) => Math.sign(by) === sign);
    return rows.length > 0 ? [`${rows.length} ${label}, such as ${rows[0]?.[0].slice(0, 150)}`] : [];
  });
  if (problems.length > 0) throw new Finding(`${what} is neither as before nor as after: ${problems.join('; ')}.`);
}

export function expectSame(what: string, actual: unknown, expected: unknown): void {
  if (isDeepStrictEqual(actual, expected)) return;
  throw new Finding(`${what}: ${JSON.stringify(actual)}, where ${JSON.stringify(expected)} is right.`);
}

export interface Version {
  id: string;
  /** All its fields. */
  row: string;
  from: string;
  to: string | null;
}

/** Every row of a table that keeps history. */
export async function readVersions(session: Reader, table: string): Promise<Version[]> {
  if (!(await exists(session, table))) return [];
  const rows = await session.query(
    `select id, row(${FIELDS.join(', ')})::text, _valid_from, _valid_to from ${table} order by id, _valid_from`,
  );
  return rows.map(([id, row, from, to]) => ({ id, row, from, to }) as Version);
}

/** Given that the current versions are right: one load, at one instant, opened those that are new and closed those that ended. */
export function expectVersions(before: Version[], after: Version[]): void {
  const current = (all: Version[]) => new Map(all.filter(({ to }) => to === null).map((it) => [it.id, it]));
  const [was, is] = [current(before), current(after)];
  const opened = [...is.values()].filter(({ id, row }) => was.get(id)?.row !== row);
  const instant = opened[0]?.from ?? '';
  const expected = [
    ...before.map((it) => (it.to === null && is.get(it.id)?.row !== it.row ? { ...it, to: instant } : it)),
    ...opened.map((it) => ({ ...it, from: instant })),
  ];
  const [right, found] = [expected, after].map((all) => new Set(all.map((it) => JSON.stringify(it))));
  expectSame('Versions that are missing', [...right].filter((it) => !found.has(it)).slice(0, 3), []);
  expectSame('The number of versions', after.length, expected.length);
  // In UTC and in ISO style, times sort as texts do.
  const later = before.find(({ from, to }) => (to ?? from) >= instant);
  expectSame(`A version from before the load at ${instant} is as late`, later, undefined);
}
