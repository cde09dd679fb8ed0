import { columnList, columnOf, type Column } from '../load/columns';
import { hasKeyIndex } from '../load/indexes';
import { columnsWithNulls, findRepeatedKey, keyColumns, keysMatch } from '../load/keys';
import { stageRejectedKeys } from '../load/merge/spare';
import { oneRowPerKey } from '../load/merge/version';
import type { RejectedRows } from '../load/rejected-rows';
import { comparable } from '../load/types';
import { differ, label, namesWhere, summarise } from './differences';
import type { Findings, Sides } from './sides';

/** Pairs each stored row with the version of its key that a full load would choose. */
export async function compareByKey(sides: Sides, rejects: RejectedRows): Promise<Findings> {
  const { script, plan, table, shared, stored } = sides;
  const key = keyColumns(plan.key, shared);
  const rows = await oneRowPerKey(sides, key);
  const match = keysMatch(key, await columnsWithNulls(script, sides.rows, key));
  const either = key.map((column, index) => {
    const values = ['s', 't'].map((alias) => comparable(columnOf(alias, column), column.type));
    return { value: `coalesce(${values.join(', ')})`, name: `k${index}` };
  });
  // Sorted apart from the join, which would have to hand on the columns of both sides: more than a query can have.
  const comparison = await summarise(
    sides,
    rows,
    `select kind, label, fields, 1, row_number() over (order by ${columnList(either)}) from (
select case when t._tidemark_stored is null then 'missing' when s._tidemark_read is null then 'extra' else 'different' end as kind,
  case when s._tidemark_read then ${label(key, 's')} else ${label(key, 't')} end as label,
  ${namesWhere(shared, (column) => differ([column]))} as fields,
  ${either.map(({ value, name }) => `${value} as ${name}`).join(', ')}
from (select *, true as _tidemark_read from ${rows} s) s
full join (select *, true as _tidemark_stored from ${stored} t) t on ${match}
where t._tidemark_stored is null or s._tidemark_read is null or ${differ(shared)} offset 0) differing
${rejects.count > 0 ? `where ${await notRejected(sides, key, rejects)}` : ''}`,
  );
  const repeated = hasKeyIndex(table, plan, key) ? undefined : await findRepeatedKey(script, stored, key);
  if (repeated === undefined) return { comparison };
  return { comparison, problems: [`The target holds the key ${repeated} more than once. "load --full" keeps one.`] };
}

/** The condition that a difference is not the stored row of a source row that was rejected. */
async function notRejected(sides: Sides, key: Column[], rejects: RejectedRows): Promise<string> {
  const stored = key.map((column, index) => `differing.k${index} as ${columnOf(undefined, column)}`);
  return `not exists (select from ${await stageRejectedKeys(sides, rejects)} s, (select ${stored.join(', ')}) t
    where differing.kind <> 'missing' and ${keysMatch(key, new Set(sides.plan.key))})`;
}
