import { FAVOUR_LOOK_UPS } from '../../db/postgres/common/settings';
import { quoteText } from '../../sql/quote';
import { columnOf, type Column } from './columns';
import type { Script } from './script';
import { comparable } from './types';

export function keyColumns(names: string[], columns: Column[]): Column[] {
  return names.flatMap((name) => columns.find((column) => column.name === name) ?? []);
}

/** The key as a list to group, sort or index by. */
export function keyList(key: Column[], alias?: string): string {
  return key.map((column) => comparable(columnOf(alias, column), column.type)).join(', ');
}

/**
 * The condition that the rows `s` and `t` have the same key, where NULL matches NULL. `IS NOT DISTINCT FROM` can be
 * neither hashed nor looked up in an index, so only the columns in `withNulls` get a slower form that can be hashed.
 */
export function keysMatch(
  key: Column[],
  withNulls: ReadonlySet<string>,
  valueOfS: (column: Column, place: number) => string = (column) => columnOf('s', column),
): string {
  return key
    .map((column, place) => {
      const [s, t] = [valueOfS(column, place), columnOf('t', column)].map((value) => comparable(value, column.type));
      return withNulls.has(column.name)
        ? `array[${s}] = array[${t}] and (${s} is null) = (${t} is null)`
        : `${s} = ${t}`;
    })
    .join(' and ');
}

/** The names of the `columns` that hold a NULL somewhere in `rows`. */
export async function columnsWithNulls(script: Script, rows: string, columns: Column[]): Promise<Set<string>> {
  if (columns.length === 0) return new Set();
  const tests = columns.map((column, index) => `bool_or(${columnOf('s', column)} is null) as n${index}`);
  const row = await script.ask(`select ${tests.join(', ')} from ${rows} s`);
  return new Set(columns.filter((_, index) => row?.[`n${index}`] === 't').map((column) => column.name));
}

const VALUE_CHARACTERS = 100;

/** SQL for the text `(id, kind) = (7, NULL)`. */
export function label(columns: Column[], alias: string): string {
  const names = quoteText(`(${columns.map(({ name }) => name).join(', ')}) = (`);
  const values = columns.map((column) => `left(${columnOf(alias, column)}::text, ${VALUE_CHARACTERS})`);
  return `${names} || array_to_string(array[${values.join(', ')}], ', ', 'NULL') || ')'`;
}

/** A key that occurs more than once in `rows`, as `(id, kind) = (7, NULL)`. */
export async function findRepeatedKey(script: Script, rows: string, key: Column[]): Promise<string | undefined> {
  const values = key.map((column) => `coalesce(${comparable(columnOf('s', column), column.type)}::text, 'NULL')`);
  const row = await script.ask(
    `select array_to_string(array[${values.join(', ')}], ', ') as key from ${rows} s
     group by ${keyList(key, 's')} having count(*) > 1 limit 1`,
  );
  return row && `(${key.map((column) => column.name).join(', ')}) = (${row.key})`;
}

/**
 * At the default cost of a random read, the planner scans the whole table to find one row in a hundred, and again to
 * update it, which takes three times as long as looking them up.
 */
export async function favourLookUps(script: Script): Promise<void> {
  await script.ask(FAVOUR_LOOK_UPS);
}
