import type { Session } from '../../db/session';
import type { FieldProfile, Profile } from '../../protocol/levels';
import { isSortable } from '../load/types';
import { figuresQuery, type Figures } from './figures-query';
import { drawRows, type Population, type ProfiledColumn } from './population';
import { placeOnScale } from './scales';

/** An estimate rests on this many values in all, so a wide table gives fewer rows. */
const CELLS = 100_000;
const FEWEST_ROWS = 500;
const MOST_ROWS = 4000;
/** A table is read whole unless a sample would be a much smaller part of it. */
const WHOLE_UP_TO = 2.5;
const COLUMNS_AT_ONCE = 40;

/** Runs in the caller's transaction. With `exact` it reads every row, however many. */
export async function takeProfile(
  session: Session,
  population: Population,
  { exact: forced, rejected }: { exact: boolean; rejected: number },
): Promise<Profile> {
  const { table, columns, values } = population;
  const wanted = Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, CELLS / columns.length));
  const exact = forced || population.rows <= wanted * WHOLE_UP_TO;
  const rows = `select ${values.join(', ')} from ${exact ? table : drawRows(population, wanted)}`;
  // Compiling so many expressions takes far longer than running them.
  await session.query('set local jit = off');
  const fields: FieldProfile[] = [];
  let read = population.rows;
  for (let start = 0; start < columns.length; start += COLUMNS_AT_ONCE) {
    const some = columns.slice(start, start + COLUMNS_AT_ONCE);
    const [found] = (await session.query(figuresQuery(rows, some, !exact))).rows;
    read = Number(found?.rows);
    const figures = new Map((JSON.parse(found?.figures ?? '[]') as Figures[]).map((it) => [it.column, it]));
    const total = exact ? read : population.rows;
    fields.push(...some.map((column, index) => fieldProfile(column, figures.get(index), read, total)));
  }
  const takenAt = new Date().toISOString();
  return { takenAt, rows: exact ? read : population.rows, exact, sampledRows: read, rejected, fields };
}

/** Scales what was found in `read` rows up to all `rows`. */
function fieldProfile(column: ProfiledColumn, figures: Figures | undefined, read: number, rows: number): FieldProfile {
  const { field: name, type } = column;
  const scale = placeOnScale('', type)?.scale;
  const isNumber = scale === 'integer' || scale === 'number';
  const moments = isNumber ? { mean: figures?.mean ?? null, deviation: figures?.deviation ?? null } : {};
  if (!figures)
    return { name, type, nulls: rows, distinct: 0, min: null, max: null, ...moments, top: [], histogram: [] };

  const scaled = (count: number): number => (read === rows ? count : Math.round((count * rows) / read));
  const values = scaled(figures.values);
  const lengths = { min: Number(figures.low), max: Number(figures.high), mean: Number(figures.mean) };
  // Where nothing repeats, no value stands out, and one that a sample met once may be as rare as any other.
  const listsSingles = read === rows && figures.distinct < figures.values;
  const top = figures.top.filter(({ count }) => count > 1 || listsSingles);
  return {
    name,
    type,
    nulls: rows - values,
    distinct: estimateDistinct(figures, values),
    min: isSortable(type) ? figures.min : null,
    max: isSortable(type) ? figures.max : null,
    ...moments,
    ...(scale === 'length' && { lengths }),
    top: top.map(({ value, count }) => ({ value, count: scaled(count) })),
    histogram: figures.histogram.map((bucket) => ({ ...bucket, count: scaled(bucket.count) })),
  };
}

/** Haas and Stokes's estimator, which ANALYZE uses too. When every value was read, it is the plain count. */
function estimateDistinct({ values, distinct, singles }: Figures, all: number): number {
  return Math.min(all, Math.round((values * distinct) / (values - singles + (singles * values) / all)));
}
