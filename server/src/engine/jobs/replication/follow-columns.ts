/** Carries a change of staging's columns through to what is deployed. */
import { Failure } from '../../../protocol/failure';
import { quoteName } from '../../../sql/quote';
import { addColumn, alterTable, renameColumn } from '../../target/alter-table';
import { cast, fits } from '../../target/casts';
import { columnList } from '../../target/columns';
import type { Script } from '../../target/script';
import {
  keyOf,
  labelOf,
  liveColumns,
  nameOf,
  stagingRows,
  tombstoneColumns,
  typeOf,
  type Definition,
  type RecordColumn,
} from './definition';
import { PLACE } from './history';
import { assignments } from './merge-statements';
import type { Places } from './objects';
import { EXTRA, newestFirst, recordText, writtenOrder } from './records';
import { renameInRejects } from './rejects';
import { privateNames } from './state';

/**
 * The deployed columns as staging has them now, in the same order, and then the new ones. A dropped column stays, as
 * the merged rows may hold the only copy of its values. Names come before numbers, which a restored dump changes.
 */
export function followColumns(deployed: RecordColumn[], live: RecordColumn[]): RecordColumn[] {
  const unknown = live.filter(({ name }) => !deployed.some((column) => column.name === name));
  const kept = deployed.map(
    (column) =>
      live.find(({ name }) => name === column.name) ??
      unknown.find(({ number }) => number === column.number) ?? { ...column, number: null },
  );
  return [...kept, ...live.filter((column) => !kept.includes(column))];
}

/** The name that a deployed column has in `wanted`. */
export function followName(name: string, deployed: Definition, wanted: Definition): string {
  return wanted.columns[deployed.columns.findIndex((column) => column.name === name)]?.name ?? name;
}

/** Some deployed columns, as `wanted` has them. */
export function followed(columns: RecordColumn[], deployed: Definition, wanted: Definition): RecordColumn[] {
  return pairs(deployed, wanted).flatMap(([from, to]) => (columns.includes(from) ? to : []));
}

/** As they were deployed. */
export function retypedColumns(deployed: Definition, wanted: Definition): RecordColumn[] {
  return pairs(deployed, wanted).flatMap(([from, to]) => (typeOf(from) === typeOf(to) ? [] : from));
}

function pairs(deployed: Definition, wanted: Definition): [RecordColumn, RecordColumn][] {
  return deployed.columns.map((column, at) => [column, wanted.columns[at] ?? column]);
}

/** Staging is locked against writers meanwhile. `views` are those that exist. */
export async function alterColumns(
  script: Script,
  id: number,
  deployed: Definition,
  wanted: Definition,
  views: Places,
): Promise<void> {
  const { queue, tombstones, partials } = privateNames(id);
  const table = nameOf(wanted.objects.table);
  for (const [from, to] of pairs(deployed, wanted)) {
    const tables = [queue, table, partials, ...(tombstoneColumns(deployed).includes(from) ? [tombstones] : [])];
    if (from.name !== to.name) {
      const shown = (['view', 'stream'] as const).flatMap((kind) => (views[kind] ? nameOf(wanted.objects[kind]) : []));
      for (const relation of [...tables, ...shown]) {
        await renameColumn(script, relation, from.name, to.name);
      }
      await renameInRejects(script, wanted, from.name, to.name);
    }
    if (typeOf(from) === typeOf(to)) continue;
    await script.run(`update ${queue} set ${quoteName(to.name)} = null where ${EXTRA} ? '${to.number}'`);
    for (const relation of tables) await retype(script, relation, from, to, wanted);
  }
  const added = wanted.columns.slice(deployed.columns.length);
  for (const column of added) {
    for (const relation of [queue, table, partials])
      await addColumn(script, relation, { name: column.name, type: typeOf(column) });
  }
  await placeExtras(script, queue, wanted);
  if (added.length > 0) {
    for (const relation of [table, partials]) await backFill(script, relation, wanted, added, 'true');
    // A row that was completed from several records equals none in staging.
    const key = (alias: string): string => recordText(followed(keyOf(deployed), deployed, wanted), alias);
    await script.run(
      `update ${table} t set ${assignments(added, 's')}
       from (select distinct on (${key('s')}) * from ${partials} s order by ${key('s')}, s.${PLACE} desc) s
       where ${key('s')} = ${key('t')}`,
    );
    await backFill(script, queue, wanted, added, `(${columnList(added, 't')}) is null`);
  }
}

async function retype(
  script: Script,
  relation: string,
  from: RecordColumn,
  to: RecordColumn,
  { staging, objects }: Definition,
): Promise<void> {
  const name = quoteName(to.name);
  if (await script.any(`${relation} where not (${fits(name, from.type, to.type, 'UTC')})`)) {
    throw new Failure(
      `The column "${to.name}" of ${labelOf(staging)} is now ${to.type}, which would alter values that are merged or ` +
        `waiting as ${from.type}. Give it a type that holds them, or correct them in ${labelOf(objects.table)}.`,
    );
  }
  await alterTable(script, relation, `alter ${name} type ${typeOf(to)} using ${cast(name, from.type, to.type, 'UTC')}`);
}

/** Moves the values that the triggers kept as text into the columns that now exist for them. */
async function placeExtras(script: Script, queue: string, wanted: Definition): Promise<void> {
  const placements = liveColumns(wanted).map(
    ({ name, number, type }) =>
      `${quoteName(name)} = case when ${EXTRA} ? '${number}' then (${EXTRA} ->> '${number}')::${type} else ${quoteName(name)} end`,
  );
  await script.run(`update ${queue} set ${placements.join(', ')}, ${EXTRA} = null where ${EXTRA} is not null`);
}

/** Staging has the new columns' values for records from before them (a default), and for those merged by a CALL since. */
async function backFill(
  script: Script,
  relation: string,
  wanted: Definition,
  added: RecordColumn[],
  condition: string,
): Promise<void> {
  const others = liveColumns(wanted).filter((column) => !added.includes(column));
  const record = recordText(others, 's');
  const order = newestFirst(writtenOrder('s'));
  await script.run(
    `update ${relation} t set ${assignments(added, 's')}
     from (select distinct on (${record}) ${record} as _tidemark_record, ${columnList(added, 's')}
       from ${stagingRows(wanted)} s where num_nonnulls(${columnList(added, 's')}) > 0 order by ${record}, ${order}) s
     where s._tidemark_record = ${recordText(others, 't')} and ${condition}`,
  );
}
