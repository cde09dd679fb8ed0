/** The procedure that merges. Everything that merges calls it, so a scheduler's CALL and Tidemark cannot differ. */
import { quoteName, quoteText } from '../../../sql/quote';
import { columnOf } from '../../target/columns';
import { typeParts } from '../../target/types';
import { pairedColumns, PINNED_CLAUSES } from './capture';
import { columnNamed, keyOf, labelOf, nameOf, type Definition } from './definition';
import { isPartial } from './markers';
import { forgetOverruledDeletes, hasNullKey, mergeRecords, rememberDeletes } from './merge-statements';
import { completeRecords } from './partials';
import { BULK, isDelete, isValid, XID } from './records';
import { storeRejects } from './rejects';
import { countersOf, privateNames, replicaLock } from './state';

/** The setting by which a caller names the run that a merge belongs to. */
export const RUN_SETTING = 'tidemark.run_id';

/** From here on, a plan made from stale statistics costs more than taking new ones. */
const LARGE_BATCH = 10_000;

/** From here on, compiling a statement's expressions takes less time than it saves. */
const HUGE_BATCH = 200_000;

/** From this correlation of its key with its pages on, a table is in a few runs of that key's order. */
const ORDERED = 0.5;

const JOIN_SETTINGS = ['enable_hashjoin', 'enable_mergejoin', 'enable_material'];

const HAS_MAX = /^(timestamp.*|date|smallint|integer|bigint|numeric|text|pg_lsn)$/;

/**
 * The records of one snapshot, which every statement of a merge therefore agrees on at any isolation level. The floor
 * keeps the scan away from the dead rows of earlier merges.
 */
const IN_BATCH = `s.${XID} between task.lowest and greatest(pg_snapshot_xmax(task.seen), task.own)
      and (s.${XID} < pg_snapshot_xmin(task.seen) or s.${XID} = task.own or pg_visible_in_snapshot(s.${XID}, task.seen))`;

/** The text by which a procedure is known to be this deployment's. */
export function taskMark(id: number): string {
  return `-- Merges ${privateNames(id).queue}.`;
}

export function taskProcedure(id: number, definition: Definition): string {
  const { settings = {}, role } = definition.warehouse ?? {};
  const clauses = [
    'set jit = off set jit_inline_above_cost = -1 set jit_optimize_above_cost = -1 set plan_cache_mode = force_custom_plan',
    ...Object.entries(settings).map(([name, value]) => `set ${quoteName(name)} = ${quoteText(value)}`),
    PINNED_CLAUSES,
    ...(role === undefined ? [] : [`set role = ${quoteText(role)}`]),
  ];
  return `create or replace procedure ${nameOf(definition.objects.task)}() language plpgsql ${clauses.join(' ')}
as ${quoteText(taskBody(id, definition))}`;
}

function taskBody(id: number, definition: Definition): string {
  const { queue, bulks, partials, inserts, deletes, ties } = privateNames(id);
  const valid = isValid(definition, 's');
  // The planner can use the index where the batch has no bulk.
  const batch = `from ${queue} s where ${IN_BATCH} and (task.has_bulk or not s.${BULK})`;
  // The planner drops the test where the batch has no reject.
  const accepted = `select s.ctid, s.* ${batch} and (task.total = task.usable or ${valid})`;
  const forBothKindsOfKey = (statements: (records: string, nullKeys: boolean) => string): string =>
    [false, true]
      .map((nullKeys) => {
        const count = nullKeys ? 'task.null_keys' : '(task.usable - task.null_keys)';
        const records = `${accepted} and ${nullKeys ? '' : 'not '}${hasNullKey(definition, 's')} limit ${count}`;
        return `if ${count} > 0 then\n    ${statements(records, nullKeys)}\n  end if;`;
      })
      .join('\n  ');
  const complete = forBothKindsOfKey(
    (records, nullKeys) => `${completeRecords(id, definition, records, nullKeys)} into step, lacking;
    changed := changed + step;
    unfilled := unfilled + lacking;`,
  );
  const apply = forBothKindsOfKey(
    (records, nullKeys) => `${applyRecords(id, definition, records, nullKeys)}
    changed := changed + step;
    if marked or currval('${ties}') > 0 then ${forgetOverruledDeletes(id, definition, records, nullKeys)}; end if;`,
  );
  return `
#variable_conflict use_column
${taskMark(id)}
<<task>> declare
  run text := coalesce(nullif(current_setting('${RUN_SETTING}', true), ''), 'call-' || pg_current_xact_id());
  own xid8 := pg_current_xact_id();
  epoch text := pg_postmaster_start_time() || ' ' || '${queue}'::regclass::oid;
  started timestamptz; seen pg_snapshot; lowest xid8; reached text;
  total bigint; usable bigint; null_keys bigint; removals bigint; step bigint; changed bigint := 0;
  has_bulk boolean; marked boolean; lacking bigint; unfilled bigint := 0; first_reject text;
begin
  perform pg_advisory_xact_lock('${replicaLock(definition.name)}'::bigint);
  started := clock_timestamp();
  ${refuseRetyped(definition)}
  -- A snapshot from before the last merge fails here, and does not repeat that merge.
  select case when r.floor_epoch = task.epoch then r.queue_floor end, r.highest into lowest, reached
  from _tidemark.replicas r where r.id = ${id} for update;
  if lowest is null then
    -- A restored dump brings the transaction numbers of another server.
    lowest := '0';
    ${[queue, bulks].map(forgetForeignIds).join('\n    ')}
  end if;
  seen := pg_current_snapshot();
  delete from ${bulks} s where ${IN_BATCH};
  has_bulk := found;
  ${countBatch(definition, batch)}
  if total >= ${LARGE_BATCH} then analyze (skip_locked) ${queue} (${statisticsColumns(definition)}); end if;
  ${allowCompiling(definition)}
  if total > usable then
    ${storeRejects(definition, 'task.run', `${batch} and not (${valid})`)} into first_reject;
    raise warning 'Records of % that were rejected: %. The first is at %', ${quoteText(definition.name)}, total - usable, first_reject;
  end if;
  marked := marked or exists (select from ${partials});
  if marked then
  ${complete}
  end if;
  if removals > 0 then
    ${rememberDeletes(id, definition, `${accepted} and ${isDelete(definition, 's')}`)};
  end if;
  perform ${countersOf(id)
    .map((counter) => `setval('${counter}', 0)`)
    .join(', ')};
  ${apply}
  delete ${batch};
  update _tidemark.replicas r
  set queue_floor = least(pg_snapshot_xmin(task.seen), task.own), floor_epoch = task.epoch, highest = task.reached
  where r.id = ${id};
  insert into _tidemark.merges (name, run_id, merged_at, seconds, read, inserted, updated, deleted, rejected, highest,
    ties, unfilled, first_reject)
  values (${quoteText(definition.name)}, run,
    clock_timestamp(),
    round(extract(epoch from clock_timestamp() - started), 3), total, currval('${inserts}'),
    changed - currval('${inserts}') - currval('${deletes}'), currval('${deletes}'), total - usable, reached,
    currval('${ties}'), unfilled, first_reject);
end`;
}

function forgetForeignIds(table: string): string {
  return `update ${table} s set ${XID} = '0' where s.${XID} >= pg_snapshot_xmax(pg_current_snapshot()) and s.${XID} <> task.own;`;
}

/** Counts the batch and finds its highest timestamp, in one scan where the timestamp's type has `max`. */
function countBatch(definition: Definition, batch: string): string {
  const timestamp = columnNamed(definition, definition.timestampField);
  const valid = isValid(definition, 's');
  const highest =
    timestamp.builtIn && HAS_MAX.test(typeParts(timestamp.type).base)
      ? 'max(b.stamp) filter (where b.valid)'
      : `(select ${columnOf('s', timestamp)} ${batch} and ${valid} order by 1 desc limit 1)`;
  // The offset keeps each test from being repeated for every aggregate.
  return `select count(*), count(*) filter (where b.valid), count(*) filter (where b.null_key and b.valid),
    count(*) filter (where b.removal), bool_or(b.marked), greatest(task.reached::${timestamp.type}, ${highest})::text
  into total, usable, null_keys, removals, marked, reached
  from (select ${valid}, ${hasNullKey(definition, 's')}, ${isDelete(definition, 's')}, ${columnOf('s', timestamp)},
    ${isPartial(definition, 's')} ${batch} offset 0) b (valid, null_key, removal, stamp, marked);`;
}

/**
 * Sets `step` to the number of rows changed. A large table that is written out of its own order has its pages read and
 * logged again and again: by a hash join, whose every batch sweeps over it, or by going along a scattered key.
 */
function applyRecords(id: number, definition: Definition, records: string, nullKeys: boolean): string {
  const merge = (byPlace = false): string =>
    `${mergeRecords(id, definition, records, nullKeys, byPlace)};\n    get diagnostics step = row_count;`;
  if (nullKeys || keyOf(definition).some(({ builtIn }) => !builtIn)) return merge();
  const { table } = definition.objects;
  const size = (setting: string): string => `pg_size_bytes(current_setting('${setting}'))`;
  const followsKey = `exists (select from pg_stats where schemaname = ${quoteText(table.schema)}
      and tablename = ${quoteText(table.name)} and attname = ${quoteText(definition.key[0] ?? '')} and abs(correlation) >= ${ORDERED})`;
  return `declare
      joins text[] := array[${JOIN_SETTINGS.map((name) => `current_setting('${name}')`).join(', ')}];
      scattered boolean := false;
    begin
    if total >= ${LARGE_BATCH} and pg_relation_size(${quoteText(nameOf(table))})
      > least(${size('shared_buffers')} * 2, ${size('max_wal_size')} / 2) then
      set local enable_hashjoin = off;
      scattered := not ${followsKey};
    end if;
    if scattered then
    -- Only look-ups by index are left, which keep the records' order.
    set local enable_mergejoin = off;
    set local enable_material = off;
    ${merge(true)}
    else
    ${merge()}
    end if;
    perform ${JOIN_SETTINGS.map((name, at) => `set_config('${name}', joins[${at + 1}], true)`).join(', ')};
    end;`;
}

/** Goes by the count, since an estimate could make a small merge pay for it. A server or a warehouse may forbid it. */
function allowCompiling({ warehouse }: Definition): string {
  const decided = Object.keys(warehouse?.settings ?? {}).some((name) => name.toLowerCase() === 'jit');
  return decided ? '' : `if total >= ${HUGE_BATCH} then set local jit to default; end if;`;
}

function statisticsColumns(definition: Definition): string {
  const names = new Set([...definition.key, definition.changeField, definition.timestampField, XID]);
  return [...names].map(quoteName).join(', ');
}

/** The queue's columns may have rounded or dropped the values of a column that has another type by now. */
function refuseRetyped(definition: Definition): string {
  const staging = `to_regclass(${quoteText(nameOf(definition.staging))})::oid`;
  const message = `A column of ${labelOf(definition.staging)} has changed its type. Run "tidemark merge" to follow it; no record is lost.`;
  return `if exists (select from ${pairedColumns(definition, staging)} paired where not same) then
    raise exception using message = ${quoteText(message)};
  end if;`;
}
