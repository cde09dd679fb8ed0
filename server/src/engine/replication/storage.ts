/** The tables of a deployment, and how staging's rows get into the queue without the triggers. */
import { columnList } from '../load/columns';
import { keyList } from '../load/keys';
import type { Script } from '../load/script';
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
import { hasNullKey } from './merge-statements';
import { EXTRA, recordText, XID } from './records';
import { privateNames } from './state';

export const DELETED_DECLARATION = `${DELETED} boolean not null default false`;

export async function createQueue(script: Script, id: number, { columns }: Definition): Promise<void> {
  const { queue, inserts, deletes } = privateNames(id);
  await script.run(
    `create table ${queue} (${XID} xid8 not null default pg_current_xact_id(), ${EXTRA} jsonb, ${declarations(columns)})`,
  );
  await script.run(`create index on ${queue} (${XID})`);
  for (const counter of [inserts, deletes]) await script.run(`create unlogged sequence ${counter} minvalue 0`);
}

export async function createMergeTable(script: Script, id: number, definition: Definition): Promise<void> {
  const flag = definition.deleteType === 'soft' ? `, ${DELETED_DECLARATION}` : '';
  await script.run(`create table ${nameOf(definition.objects.table)} (${declarations(definition.columns)}${flag})`);
  await indexKey(script, nameOf(definition.objects.table), `_tidemark_rows_${id}`, definition);
}

export async function createTombstones(script: Script, id: number, definition: Definition): Promise<void> {
  const { tombstones } = privateNames(id);
  await script.run(`create table ${tombstones} (${declarations(tombstoneColumns(definition))})`);
  await indexKey(script, tombstones, `_tidemark_tombstones_${id}`, definition);
}

/** Empties the merge table and forgets the deleted keys, ready for the key and version of `definition`. */
export async function startAfresh(script: Script, id: number, definition: Definition): Promise<void> {
  const { table } = definition.objects;
  await script.run(`delete from ${nameOf(table)}`);
  for (const part of ['key', 'nulls']) {
    await script.run(`drop index if exists ${nameOf({ ...table, name: `_tidemark_rows_${id}_${part}` })}`);
  }
  await indexKey(script, nameOf(table), `_tidemark_rows_${id}`, definition);
  await script.run(`drop table ${privateNames(id).tombstones}`);
  await createTombstones(script, id, definition);
  for (const state of ['replicas', 'merges', 'merge_marks']) {
    await script.session.query(`update _tidemark.${state} set highest = null where name = $1`, [definition.name]);
  }
}

async function indexKey(script: Script, table: string, name: string, definition: Definition): Promise<void> {
  const key = keyList(keyOf(definition));
  await script.run(`create unique index ${name}_key on ${table} (${key}) nulls not distinct`);
  await script.run(`create index ${name}_nulls on ${table} (${key}) where ${hasNullKey(definition)}`);
}

/** Queues the rows `s` of staging that meet `condition`, unless they are waiting already. */
export async function enqueue(script: Script, id: number, definition: Definition, condition = 'true'): Promise<void> {
  const { queue } = privateNames(id);
  const columns = liveColumns(definition);
  const waiting = `select from ${queue} q where ${recordText(columns, 'q')} = ${recordText(columns, 's')}`;
  const unlessWaiting = (await script.any(queue)) ? ` and not exists (${waiting})` : '';
  await script.run(
    `insert into ${queue} (${columnList(columns)})
     select ${columnList(columns, 's')} from ${stagingRows(definition)} s where ${condition}${unlessWaiting}`,
  );
}
