import type { Session } from '../../db/common/session';
import type { FieldProfile, Profile } from '../../protocol/levels';
import { isSortable } from '../target/types';
import { decimalText } from './decimal';
import { tallyAtOnce, tallyByCursor } from './read-groups';
import { scaleOf } from './scales';
import { drawRows, presentRows, type Population, type ProfiledColumn } from './subject';
import type { Tally } from './tally';

/** An estimate rests on this many values in all, so a wide table gives fewer rows. */
const CELLS = 25_000;
const FEWEST_ROWS = 125;
const MOST_ROWS = 1000;
/** A table is read whole up to this many times the rows that an estimate would rest on. */
const WHOLE_UP_TO = 10;
/** One statement's answer is held in memory. */
const CELLS_AT_ONCE = 25_000;
const COLUMNS_AT_ONCE = 100;

/** Runs in the caller's transaction. With `exact` it reads every row, however many. */
export async function takeProfile(
  session: Session,
  population: Population,
  { exact: forced, rejected }: { exact: boolean; rejected: number },
): Promise<Profile> {
  const { columns, values, isCounted } = population;
  const wanted = Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, CELLS / columns.length));
  const isSmall = isCounted && population.rows <= wanted * WHOLE_UP_TO;
  const exact = forced || isSmall;
  const from = exact ? presentRows(population) : drawRows(population, wanted);
  const tally = exact && !isSmall ? tallyByCursor : tallyAtOnce;
  const fitting = tally === tallyByCursor ? Infinity : Math.floor(CELLS_AT_ONCE / (exact ? population.rows : wanted));
  const step = Math.min(COLUMNS_AT_ONCE, fitting);
  const fields: FieldProfile[] = [];
  let read = population.rows;
  for (let start = 0; start < columns.length; start += step) {
    const some = columns.slice(start, start + step);
    const found = await tally(session, `select ${values.slice(start, start + step).join(', ')} from ${from}`, some);
    read = found.rows;
    const total = exact ? read : Math.max(read, population.rows);
    for (const [index, column] of some.entries()) {
      const figures = found.tallies[index];
      if (figures) fields.push(fieldProfile(column, figures, read, total));
    }
  }
  return withSupportedTops({
    takenAt: new Date().toISOString(),
    rows: exact ? read : Math.max(read, population.rows),
    ...(!exact && !isCounted && { rowsEstimated: true }),
    exact,
    sampledRows: read,
    rejected,
    fields,
  });
}

/** Scales what was found in `read` rows up to all `rows`. */
function fieldProfile(column: ProfiledColumn, figures: Tally, read: number, rows: number): FieldProfile {
  const { field: name, type } = column;
  const kind = scaleOf(type)?.kind;
  const spread = figures.spread();
  const scaled = (count: number): number => (read === rows || count === 0 ? count : Math.round((count * rows) / read));
  const values = scaled(figures.values);
  // Where nothing repeats, no value stands out.
  const top = figures.distinct < figures.values ? figures.top : [];
  const lengths = kind === 'length' && spread && [decimalText(spread.low), decimalText(spread.high), spread.mean()];
  return {
    name,
    type,
    nulls: rows - values,
    distinct: values === 0 ? 0 : estimateDistinct(figures, values),
    min: isSortable(type) ? figures.min : null,
    max: isSortable(type) ? figures.max : null,
    ...(kind === 'number' && { mean: spread?.mean() ?? null, deviation: spread?.deviation() ?? null }),
    ...(lengths && { lengths: { min: Number(lengths[0]), max: Number(lengths[1]), mean: Number(lengths[2]) } }),
    top: top.map(({ value, count }) => ({ value, count: scaled(count) })),
    histogram: spread?.histogram().map((bucket) => ({ ...bucket, count: scaled(bucket.count) })) ?? [],
  };
}

/** Haas and Stokes's estimator, which ANALYZE uses too. When every value was read, it is the plain count. */
function estimateDistinct({ values, distinct, singles }: Tally, all: number): number {
  return Math.min(all, Math.round((values * distinct) / (values - singles + (singles * values) / all)));
}

/** A count of this size in a sample is right to about a fifth. */
const CERTAIN_HITS = 25;
/** A smaller one, down to this, counts only if it is that many deviations above what an average value would get. */
const FEWEST_HITS = 10;
const DEVIATIONS = 5;

/** Among many rare values, a sample meets some a few times by chance, and scaling that up would make them frequent. */
export function withSupportedTops(profile: Profile): Profile {
  const { rows, sampledRows } = profile;
  if (sampledRows >= rows) return profile;
  const share = sampledRows / rows;
  const supported = (field: FieldProfile): FieldProfile => {
    const average = ((rows - field.nulls) / field.distinct) * share;
    const needed = Math.min(CERTAIN_HITS, Math.max(FEWEST_HITS, average + DEVIATIONS * Math.sqrt(average)));
    return { ...field, top: field.top.filter(({ count }) => Math.round(count * share) >= needed) };
  };
  return { ...profile, fields: profile.fields.map(supported) };
}
