/** Compares staged and stored rows by key in one pass, so that only those that differ are written. */
import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import { columnList, columnOf, LOADED_AT, type Column } from '../../target/columns';
import { columnsWithNulls, favourLookUps, keysMatch } from '../../target/keys';
import { applyBrake, brakesAtFirstDeletion, isBrakeReleased } from './brake';
import { keepRejectedKeys } from './earlier-copies';
import { preview, type Merge, type WriteResult } from './merge';

export const CHANGES = 'pg_temp.tidemark_changes';
export const WRITTEN = `(select * from ${CHANGES} where _tidemark_change not in ('delete', 'older'))`;
/** Between a change `c` and its stored row `t`. */
export const SAME_ROW = 't.tableoid = c._tidemark_part and t.ctid = c._tidemark_place';

/** In the table's own order, each page is read, logged and written once, however little of the table fits in memory. */
const CHANGES_BY_PLACE = `(select * from ${CHANGES} order by _tidemark_part, _tidemark_place)`;

export interface ChangeRules<Kind extends string> {
  /** The stored rows `t` that take part. */
  among: string;
  /** Of those, the ones that count as deleted when their key has gone. */
  deletable: string;
  /** A stored row that has to be written even if its values are those of the staged row `s`. */
  outdated?: string;
  /** By the first condition on `s` and `t` that holds, kinds of change that come before a plain `update`. */
  kinds: Record<Kind, string>;
}

export type Counts<Kind extends string = never> = Record<'insert' | 'update' | 'delete' | Kind, number>;

/** Fills `CHANGES` from `rows`, which have one row for each key, and counts each kind. */
export async function findChanges<Kind extends string>(
  merge: Merge,
  rows: string,
  key: Column[],
  rules: ChangeRules<Kind>,
): Promise<Counts<Kind>> {
  const { script, plan, columns, gone } = merge;
  if (gone !== 'unread') await favourLookUps(script);
  const nullable = key.filter(({ name }) =>
    plan.columns.some((column) => column.name === name && column.field.nullable),
  );
  const match = keysMatch(key, await columnsWithNulls(script, merge.rows, nullable));
  const stored = `(select t.*, t.tableoid as _tidemark_part, t.ctid as _tidemark_place from ${plan.table} t where ${rules.among})`;
  const kinds = Object.entries<string>(rules.kinds).map(([kind, condition]) => `when ${condition} then '${kind}' `);
  await script.run(
    `create temporary table ${CHANGES} on commit drop as
select case when t._tidemark_place is null then 'insert' when s._tidemark_read is null then 'delete' ${kinds.join('')}else 'update' end as _tidemark_change,
  t._tidemark_part, t._tidemark_place, ${columnList(columns, 's')}
from (select *, true as _tidemark_read from ${rows} s) s
${gone === 'unread' ? 'full' : 'left'} join ${stored} t on ${match}
where case when s._tidemark_read is null then ${rules.deletable}
  else t._tidemark_place is null or ${rules.outdated ?? 'false'} or ${valuesDiffer(columns)} end`,
  );
  if (typeof gone === 'object') {
    const same = keysMatch(key, await columnsWithNulls(script, gone.keys, nullable));
    await script.run(
      `insert into ${CHANGES} (_tidemark_change, _tidemark_part, _tidemark_place)
select 'delete', t._tidemark_part, t._tidemark_place from ${gone.keys} s join ${stored} t on ${same}
where ${rules.deletable} and not exists (select from ${rows} s where ${match})`,
    );
  }
  const { rows: found } = await script.session.query<{ change: string; rows: string }>(
    `select _tidemark_change as change, count(*) as rows from ${CHANGES} group by 1`,
  );
  const none = ['insert', 'update', 'delete', ...Object.keys(rules.kinds)].map((kind) => [kind, 0]);
  const counts = Object.fromEntries([
    ...none,
    ...found.map(({ change, rows: count }) => [change, Number(count)]),
  ]) as Counts<Kind>;
  // A rejected row is not read, but a list of the source's keys has it.
  if (counts.delete > 0 && gone === 'unread') counts.delete -= await keepRejectedKeys(merge, key, CHANGES);
  return counts;
}

/** Comparing stored images works for every type, json included, and tells 1.0 from 1.00. */
export function valuesDiffer(columns: Column[]): string {
  return `record_image_ne(row(${columnList(columns, 's')}), row(${columnList(columns, 't')}))`;
}

/** A statement that writes some kinds of change. It ends where a condition on `c` can follow. */
export interface ChangeStep {
  kinds: string[];
  statement: string;
}

/** Shows the changes in a dry run, and makes them. */
export async function applyChanges(
  merge: Merge,
  counts: Counts & Record<string, number>,
  steps: ChangeStep[],
): Promise<void> {
  const { script, plan, columns } = merge;
  const shown = {
    delete: `select ${columnList(columns, 't')} from ${CHANGES} c join ${plan.table} t on ${SAME_ROW}`,
    update: `select ${columnList(columns, 'c')} from ${CHANGES} c`,
    insert: `select ${columnList(columns, 'c')} from ${CHANGES} c`,
  };
  for (const change of ['delete', 'update', 'insert'] as const) {
    if (counts[change] > 0) await preview(merge, change, `${shown[change]} where c._tidemark_change = '${change}'`);
  }
  const due = steps
    .map((step) => ({ ...step, rows: step.kinds.reduce((sum, kind) => sum + (counts[kind] ?? 0), 0) }))
    .filter(({ rows }) => rows > 0);
  if (due.length === 0) return;
  // Going to each row by its place is several times quicker than any join that scans the table.
  const setJoins = (value: string): Promise<unknown> =>
    script.ask(`select set_config('enable_hashjoin', $1, true), set_config('enable_mergejoin', $1, true)`, [value]);
  await setJoins('off');
  for (const { kinds, statement, rows } of due) {
    if ((await script.run(`${statement} c._tidemark_change in (${kinds.map(quoteText).join(', ')})`)) === rows)
      continue;
    throw new Failure(
      `Something else changed rows of ${plan.table} during the load: another session, a trigger or a rule. ` +
        'Nothing was loaded. Load again once nothing else writes to the table.',
    );
  }
  await setJoins('on');
}

export function updateStep({ plan }: Merge, kinds: string[], assignments: string[]): ChangeStep {
  return {
    kinds,
    statement: `update ${plan.table} t set ${assignments.join(', ')} from ${CHANGES_BY_PLACE} c\nwhere ${SAME_ROW} and`,
  };
}

export function deleteStep({ plan }: Merge, kinds: string[]): ChangeStep {
  return { kinds, statement: `delete from ${plan.table} t using ${CHANGES_BY_PLACE} c\nwhere ${SAME_ROW} and` };
}

/** `own` has SQL for the values of further columns, by their names. */
export function insertStep({ plan, columns }: Merge, kinds: string[], own: Record<string, string> = {}): ChangeStep {
  const names = [columnList(columns), ...Object.keys(own)].join(', ');
  const values = [columnList(columns, 'c'), ...Object.values(own)].join(', ');
  return { kinds, statement: `insert into ${plan.table} (${names})\nselect ${values} from ${CHANGES} c\nwhere` };
}

export function newValues(columns: Column[]): string[] {
  return [
    ...columns.map((column) => `${columnOf(undefined, column)} = ${columnOf('c', column)}`),
    `${LOADED_AT} = now()`,
  ];
}

/** Counts the changes in the report, and applies the brake. `surplus` rows have gone already. */
export async function reportChanges(
  merge: Merge,
  counts: Counts & { returned?: number },
  among: string,
  surplus: number,
): Promise<void> {
  const { script, plan, report } = merge;
  Object.assign(report, { inserted: counts.insert, updated: counts.update, deleted: counts.delete + surplus });
  if (report.deleted === 0 || isBrakeReleased(plan)) return;
  // The brake needs no more of the count than shows that the share is small.
  const enough = Math.ceil((report.deleted * 100) / plan.object.maxDeletePercent) + 1;
  const limit = Number.isFinite(enough) && !brakesAtFirstDeletion(merge) ? ` limit ${Math.max(enough, 100)}` : '';
  const before = (await script.count(`(select from ${plan.table} t where ${among}${limit}) counted`)) + surplus;
  applyBrake(merge, before, report.deleted, before - report.deleted + report.inserted + (counts.returned ?? 0));
}

/** The rows of a table that this load has made. */
export async function insertAll(merge: Merge, rows: string): Promise<WriteResult> {
  const { script, plan, report } = merge;
  const columns = columnList(merge.columns);
  await preview(merge, 'insert', `select ${columns} from ${rows} s`);
  report.inserted = await script.run(`insert into ${plan.table} (${columns})\nselect ${columns} from ${rows} s`);
  return { growth: report.inserted };
}
