/**
 * The database sorts and compares a column's values, since only it knows every type. The arithmetic is done here: as
 * SQL, it takes several times as long as loading a small table does.
 */
import type { Session } from '../../db/common/session';
import { columnOf, type Column } from '../target/columns';
import { isSortable, isText, typeParts } from '../target/types';
import { scaleOf, type Scale } from './scales';
import { Tally, type Group } from './tally';

/** A longer value is cut short. */
export const PROFILE_CHARACTERS = 200;
/** The highest value that has a place can be followed by Infinity and NaN. */
const LAST_GROUPS = 3;
const GROUPS_FETCHED = 10_000;
/** Digits kept of a number that is too long to be sent whole. */
const EXPONENT_FORM = `9.${'9'.repeat(PROFILE_CHARACTERS)}EEEE`;

export interface Tallies {
  rows: number;
  tallies: Tally[];
}

/**
 * How a column's values travel: each as an entry, which is its text after a measure and a space if it `isMeasured`.
 * Where equal values have equal entries, the column `isListed` whole, which is far cheaper to plan than grouping is.
 */
interface Reading {
  name: string;
  scale: Scale | undefined;
  /** SQL for the value in a form that sorts. Texts sort by code point, so that no locale matters. */
  sorted: string;
  entry: (value: string) => string;
  isMeasured: boolean;
  isListed: boolean;
}

/** For `rows` that are few enough to be held in memory. It takes one statement, or rarely two. */
export function tallyAtOnce(session: Session, rows: string, columns: Column[]): Promise<Tallies> {
  return tallyReadings(session, rows, columns.map(readingOf));
}

/** For any number of `rows`. Runs in the caller's transaction. */
export async function tallyByCursor(session: Session, rows: string, columns: Column[]): Promise<Tallies> {
  const tallies: Tally[] = [];
  for (const reading of columns.map(readingOf)) {
    const fetch = async (which: string): Promise<Group[]> => {
      const fetched = await session.query<{ entry: string }>(`fetch ${which} from tidemark_groups`);
      return fetched.rows.map(({ entry }) => countedGroup(reading, entry));
    };
    await session.query(`declare tidemark_groups scroll cursor for ${groupsQuery(reading, `(${rows}) as profiled`)}`);
    await session.query('move forward all in tidemark_groups');
    const tally = new Tally(reading.scale, (await fetch(`backward ${LAST_GROUPS}`)).reverse());
    await session.query('move absolute 0 in tidemark_groups');
    for (let groups; (groups = await fetch(`forward ${GROUPS_FETCHED}`)).length > 0;) {
      for (const group of groups) tally.add(group);
    }
    await session.query('close tidemark_groups');
    tallies.push(tally);
  }
  const counted = await session.query(`select count(*) as rows from (${rows}) as profiled`);
  return { rows: Number(counted.rows[0]?.rows), tallies };
}

async function tallyReadings(session: Session, rows: string, readings: Reading[]): Promise<Tallies> {
  const lists = readings.map((reading) =>
    reading.isListed
      ? `array_agg(${reading.entry(reading.name)} order by ${reading.sorted})`
      : `array(${groupsQuery(reading, 'profiled')})`,
  );
  const answer = await session.query<{ rows: string; lists: string }>(
    `with profiled as (${rows}) select count(*) as rows, json_build_array(${lists.join(', ')}) as lists from profiled`,
  );
  const found = JSON.parse(answer.rows[0]?.lists ?? '[]') as ((string | null)[] | null)[];
  const tallies: Tally[] = [];
  for (const [index, reading] of readings.entries()) {
    const entries = (found[index] ?? []).filter((entry) => entry !== null);
    const groups = reading.isListed ? runsOf(reading, entries) : entries.map((entry) => countedGroup(reading, entry));
    // Long texts that differ only past the cut have the same entry.
    if (reading.isListed && reading.isMeasured && groups.some(isRepeatedAndCut)) {
      tallies.push(...(await tallyReadings(session, rows, [{ ...reading, isListed: false }])).tallies);
      continue;
    }
    const tally = new Tally(reading.scale, groups.slice(-LAST_GROUPS));
    for (const group of groups) tally.add(group);
    tallies.push(tally);
  }
  return { rows: Number(answer.rows[0]?.rows), tallies };
}

function readingOf(column: Column): Reading {
  const { type } = column;
  const { base, modifiers, array } = typeParts(type);
  const name = columnOf(undefined, column);
  const scale = scaleOf(type);
  const typed = isSortable(type) ? name : `${name}::text`;
  const sorted = isText(type) || !isSortable(type) ? `${typed} collate "C"` : typed;
  const cut = (value: string): string => `left(${value}::text, ${PROFILE_CHARACTERS + 1})`;
  const reading = { name, scale, sorted, entry: cut, isMeasured: false, isListed: false };

  if (scale?.kind === 'length') {
    const entry = (value: string): string => `length(${value})::text || ' ' || ${cut(value)}`;
    return { ...reading, entry, isMeasured: true, isListed: base !== 'bytea' };
  }
  const [precision = Infinity, decimals = 0] = modifiers;
  const isShortNumeric = base === 'numeric' && precision + Math.abs(decimals) < PROFILE_CHARACTERS / 2;
  if (scale?.isWhole || scale?.kind === 'time' || (!array && (isShortNumeric || ['boolean', 'uuid'].includes(base)))) {
    return { ...reading, entry: (value) => `${value}::text`, isListed: true };
  }
  if (!scale || base !== 'numeric') return reading;
  const entry = (value: string): string => `case when length(${value}::text) <= ${PROFILE_CHARACTERS}
    then ${value}::text else ltrim(to_char(${value}, '${EXPONENT_FORM}')) end || ' ' || ${cut(value)}`;
  return { ...reading, entry, isMeasured: true };
}

/** A query for the entry of each distinct value, after its count and a space. */
function groupsQuery({ name, sorted, entry }: Reading, rows: string): string {
  return `select count(*)::text || ' ' || ${entry('v')} as entry
    from (select ${sorted} as v from ${rows} where ${name} is not null) as sorted group by v order by v`;
}

function countedGroup(reading: Reading, entry: string): Group {
  const space = entry.indexOf(' ');
  return groupOf(reading, entry.slice(space + 1), Number(entry.slice(0, space)));
}

function runsOf(reading: Reading, entries: string[]): Group[] {
  const groups: Group[] = [];
  let start = 0;
  entries.forEach((entry, index) => {
    if (entry === entries[index + 1]) return;
    groups.push(groupOf(reading, entry, index + 1 - start));
    start = index + 1;
  });
  return groups;
}

function groupOf({ isMeasured }: Reading, entry: string, count: number): Group {
  if (!isMeasured) return { value: entry, count, measure: entry };
  const space = entry.indexOf(' ');
  return { value: entry.slice(space + 1), count, measure: entry.slice(0, space) };
}

function isRepeatedAndCut({ count, measure }: Group): boolean {
  return count > 1 && Number(measure) > PROFILE_CHARACTERS;
}
