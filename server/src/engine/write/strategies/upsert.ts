import { Failure } from '../../../protocol/failure';
import { dedupes } from '../../read/plan';
import { columnList, columnOf, LOADED_AT, type Column } from '../../target/columns';
import { columnsWithNulls, keyColumns, keysMatch } from '../../target/keys';
import { applyBrake } from '../merge/brake';
import { keepRejectedKeys } from '../merge/earlier-copies';
import { preview, type Merge, type WriteStrategy } from '../merge/merge';
import { rekey } from '../merge/rekey';
import { respellKeys } from '../merge/respell';
import { incomingIsOlder, oneRowPerKey } from '../merge/version';
import { hasKeyIndex } from '../table/indexes';

const CHANGES = 'pg_temp.tidemark_changes';
const SAME_ROW = 't.tableoid = c._tidemark_part and t.ctid = c._tidemark_place';

type Change = 'insert' | 'update' | 'delete' | 'older';

/** One row for each key. */
export const upsert: WriteStrategy = { ownColumns: [], keepsRowsAsRead: (plan) => !dedupes(plan), write: mergeByKey };

/** Compares staged and stored rows in one pass, and then writes only those that differ. */
async function mergeByKey(merge: Merge): Promise<void> {
  const { script, plan, table, report, absentKeys } = merge;
  const key = keyColumns(plan.key, merge.columns);
  const columns = columnList(merge.columns);
  const rows = await oneRowPerKey(merge, key);
  if (table.isNew) {
    await preview(merge, 'insert', `select ${columns} from ${rows} s`);
    report.inserted = await script.run(`insert into ${plan.table} (${columns})\nselect ${columns} from ${rows} s`);
    return;
  }

  await respellKeys(merge, key);
  const surplus = hasKeyIndex(table, plan, key) ? 0 : await rekey(merge, key);
  if (!readsWholeTable(merge, absentKeys)) await favourLookUps(merge);
  const counts = await findChanges(merge, rows, key, absentKeys);
  if (counts.delete > 0) counts.delete -= await keepRejectedKeys(merge, key, CHANGES);
  Object.assign(report, { inserted: counts.insert, updated: counts.update, deleted: counts.delete + surplus });
  if (report.deleted > 0) {
    const before = (await script.count(plan.table)) + surplus;
    applyBrake(merge, before, report.deleted, before - report.deleted + report.inserted);
  }
  if (plan.full && counts.older > 0) {
    report.warnings.push(
      `${counts.older} of the target's rows stayed as they are, being newer by the watermark than the source's. ` +
        'To follow the source back in time, use "fullDedupe".',
    );
  }
  await applyChanges(merge, counts);
}

function readsWholeTable({ plan }: Merge, absentKeys: string | undefined): boolean {
  return plan.full && absentKeys === undefined;
}

/**
 * At the default cost of a random read, the planner scans the whole table to find one row in a hundred, and again to
 * update it, which takes three times as long as looking them up.
 */
async function favourLookUps({ script }: Merge): Promise<void> {
  const cost = `least(current_setting('random_page_cost')::real, 1.1 * current_setting('seq_page_cost')::real)`;
  await script.ask(`select set_config('random_page_cost', ${cost}::text, true)`);
}

async function findChanges(
  merge: Merge,
  rows: string,
  key: Column[],
  absentKeys?: string,
): Promise<Record<Change, number>> {
  const { script, plan, columns } = merge;
  const nullable = key.filter(({ name }) =>
    plan.columns.some((column) => column.name === name && column.field.nullable),
  );
  const match = keysMatch(key, await columnsWithNulls(script, merge.rows, nullable));
  const older = incomingIsOlder(merge, key);
  // Comparing stored images works for every type, json included, and tells 1.0 from 1.00.
  await script.run(
    `create temporary table ${CHANGES} on commit drop as
select case when t.ctid is null then 'insert' when s._tidemark_read is null then 'delete'
    ${older ? `when ${older} then 'older' ` : ''}else 'update' end as _tidemark_change,
  t.tableoid as _tidemark_part, t.ctid as _tidemark_place, ${columnList(columns, 's')}
from (select *, true as _tidemark_read from ${rows} s) s
${readsWholeTable(merge, absentKeys) ? 'full' : 'left'} join ${plan.table} t on ${match}
where t.ctid is null or s._tidemark_read is null
  or record_image_ne(row(${columnList(columns, 's')}), row(${columnList(columns, 't')}))`,
  );
  if (absentKeys) {
    await script.run(
      `insert into ${CHANGES} (_tidemark_change, _tidemark_part, _tidemark_place)
select 'delete', t.tableoid, t.ctid from ${absentKeys} s join ${plan.table} t on ${match}
where not exists (select from ${rows} s where ${match})`,
    );
  }
  const counts = { insert: 0, update: 0, delete: 0, older: 0 };
  const found = await script.session.query<{ change: Change; rows: string }>(
    `select _tidemark_change as change, count(*) as rows from ${CHANGES} group by 1`,
  );
  for (const { change, rows: count } of found.rows) counts[change] = Number(count);
  return counts;
}

async function applyChanges(merge: Merge, counts: Record<Change, number>): Promise<void> {
  const { script, plan, columns } = merge;
  const assignments = columns.map((column) => `${columnOf(undefined, column)} = ${columnOf('c', column)}`);
  const changed = `select ${columnList(columns, 'c')} from ${CHANGES} c`;
  const steps = [
    {
      change: 'delete',
      shown: `select ${columnList(columns, 't')} from ${CHANGES} c join ${plan.table} t on ${SAME_ROW}`,
      statement: `delete from ${plan.table} t using ${CHANGES} c\nwhere ${SAME_ROW} and`,
    },
    {
      change: 'update',
      shown: changed,
      statement: `update ${plan.table} t set ${assignments.join(', ')}, ${LOADED_AT} = now()
from ${CHANGES} c\nwhere ${SAME_ROW} and`,
    },
    {
      change: 'insert',
      shown: changed,
      statement: `insert into ${plan.table} (${columnList(columns)})\n${changed}\nwhere`,
    },
  ] as const;
  if (counts.update + counts.delete > 0) await script.ask(`analyze ${CHANGES} (_tidemark_change, _tidemark_place)`);
  for (const { change, shown, statement } of steps) {
    if (counts[change] === 0) continue;
    const only = `c._tidemark_change = '${change}'`;
    await preview(merge, change, `${shown} where ${only}`);
    if ((await script.run(`${statement} ${only}`)) === counts[change]) continue;
    throw new Failure(
      `Something else changed rows of ${plan.table} during the load: another session, a trigger or a rule. ` +
        'Nothing was loaded. Load again once nothing else writes to the table.',
    );
  }
}
