/** The tables of a deployment, and how staging's rows get into the queue without the triggers. */
import { identifyByWholeRow } from '../../target/alter-table';
import { columnList } from '../../target/columns';
import { keyList } from '../../target/keys';
import type { Script } from '../../target/script';
import {
  declarations,
  DELETED,
  keyOf,
  liveColumns,
  nameOf,
  stagingRows,
  tombstoneColumns,
  type Definition,
} from './definition';
import { KIND, PLACE } from './history';
import { hasNullKey } from './merge-statements';
import { ARRIVAL, BULK, EXTRA, hasFlag, recordText, storedOrder, writtenOrder, XID } from './records';
import { isNewOrValid } from './rejects';
import { countersOf, privateNames } from './state';

export const DELETED_DECLARATION = `${DELETED} boolean not null default false`;

export const BULK_DECLARATION = `${BULK} boolean not null default false`;

const XID_DECLARATION = `${XID} xid8 not null default pg_current_xact_id()`;

/** Records that are queued again are numbered from here, below any that a writer can add meanwhile. */
const LONG_AGO = -(2n ** 62n);

async function createTable(script: Script, table: string, columns: string): Promise<void> {
  await script.run(`create table ${table} (${columns})`);
  await identifyByWholeRow(script, table);
}

export async function createQueue(script: Script, id: number, { columns }: Definition): Promise<void> {
  const { queue, arrivals } = privateNames(id);
  const own = `${XID_DECLARATION}, ${ARRIVAL} bigint default nextval('${arrivals}'), ${BULK_DECLARATION}, ${EXTRA} jsonb`;
  await createTable(script, queue, `${own}, ${declarations(columns)}`);
  await indexQueue(script, id);
  for (const counter of countersOf(id)) await createCounter(script, counter);
}

/** A waiting record is in the index, or else its transaction is listed among the bulks. */
export async function indexQueue(script: Script, id: number): Promise<void> {
  const { queue, bulks } = privateNames(id);
  await script.run(`create index on ${queue} (${XID}) where not ${BULK}`);
  await createTable(script, bulks, XID_DECLARATION);
}

export async function createCounter(script: Script, name: string): Promise<void> {
  await script.run(`create unlogged sequence ${name} minvalue 0`);
}

export async function createMergeTable(script: Script, id: number, definition: Definition): Promise<void> {
  const flag = definition.deleteType === 'soft' ? `, ${DELETED_DECLARATION}` : '';
  await createTable(script, nameOf(definition.objects.table), declarations(definition.columns) + flag);
  await indexKey(script, nameOf(definition.objects.table), `_tidemark_rows_${id}`, definition);
}

export async function createTombstones(script: Script, id: number, definition: Definition): Promise<void> {
  const { tombstones } = privateNames(id);
  await createTable(script, tombstones, `${declarations(tombstoneColumns(definition))}, ${ARRIVAL} bigint not null`);
  await indexKey(script, tombstones, `_tidemark_tombstones_${id}`, definition);
}

export async function createPartials(script: Script, id: number, definition: Definition): Promise<void> {
  const { partials } = privateNames(id);
  const own = `${PLACE} bigint generated always as identity primary key, ${KIND} integer not null`;
  await script.run(`create table ${partials} (${own}, ${declarations(definition.columns)})`);
  const key = keyList(keyOf(definition));
  await script.run(`create index on ${partials} (${key})`);
}

/** Empties the merge table and forgets what was merged, ready for the key and version of `definition`. */
export async function startAfresh(script: Script, id: number, definition: Definition): Promise<void> {
  const { table } = definition.objects;
  await script.run(`delete from ${nameOf(table)}`);
  for (const part of ['key', 'nulls']) {
    await script.run(`drop index if exists ${nameOf({ ...table, name: `_tidemark_rows_${id}_${part}` })}`);
  }
  await indexKey(script, nameOf(table), `_tidemark_rows_${id}`, definition);
  const { tombstones, partials } = privateNames(id);
  await script.run(`drop table ${tombstones}, ${partials}`);
  await createTombstones(script, id, definition);
  await createPartials(script, id, definition);
  for (const state of ['replicas', 'merges', 'merge_marks']) {
    await script.session.query(`update _tidemark.${state} set highest = null where name = $1`, [definition.name]);
  }
}

async function indexKey(script: Script, table: string, name: string, definition: Definition): Promise<void> {
  const key = keyList(keyOf(definition));
  await script.run(`create unique index ${name}_key on ${table} (${key}) nulls not distinct`);
  await script.run(`create index ${name}_nulls on ${table} (${key}) where ${hasNullKey(definition)}`);
}

/** Queues what staging held before it had the triggers. */
export async function enqueueStaging(script: Script, id: number, definition: Definition): Promise<void> {
  const columns = liveColumns(definition);
  // A plain table is then read in the order in which it is stored, with no sort.
  await script.session.query('set local synchronize_seqscans = off');
  const order = definition.partitioned ? ` order by ${storedOrder('s').join(', ')}` : '';
  await script.run(
    `insert into ${privateNames(id).queue} (${columnList(columns)})
     select ${columnList(columns, 's')} from ${stagingRows(definition)} s${order}`,
  );
}

/**
 * Queues the rows `s` of staging that meet `condition`, whether they were merged, wait or were missed. It must take
 * all of a key's records of one version, because their order is settled anew.
 */
export async function enqueueAgain(
  script: Script,
  id: number,
  definition: Definition,
  condition = 'true',
): Promise<void> {
  const { queue, tombstones } = privateNames(id);
  const columns = liveColumns(definition);
  const remembered = tombstoneColumns(definition);
  const order = writtenOrder('s').join(', ');
  // One statement, whose snapshot shows a writer's record in both staging and the queue, or in neither.
  await script.run(
    `with chosen as materialized (
       select ${columnList(columns, 's')}, ${LONG_AGO} + row_number() over (order by ${order}) as ${ARRIVAL}
       from ${stagingRows(definition)} s where ${condition} and ${isNewOrValid(definition, 's')}),
     waited as (
       delete from ${queue} q where ${recordText(columns, 'q')} in (select ${recordText(columns, 's')} from chosen s)),
     buried as (
       delete from ${tombstones} t where ${recordText(remembered, 't')} in (
         select ${recordText(remembered, 's')} from chosen s where ${hasFlag(definition, 's', definition.flags.delete)}))
     insert into ${queue} (${columnList(columns)}, ${ARRIVAL}) select * from chosen`,
  );
}
