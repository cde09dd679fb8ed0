import { columnOf, type Column } from '../load/columns';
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
  const either = key.map(
    (column) => `coalesce(${['s', 't'].map((alias) => comparable(columnOf(alias, column), column.type)).join(', ')})`,
  );
  const comparison = await summarise(
    sides,
    rows,
    `select case when t._tidemark_stored is null then 'missing' when s._tidemark_read is null then 'extra' else 'different' end,
  case when s._tidemark_read then ${label(key, 's')} else ${label(key, 't')} end,
  ${namesWhere(shared, (column) => differ([column]))}, 1, row_number() over (order by ${either.join(', ')})
from (select *, true as _tidemark_read from ${rows} s) s
full join (select *, true as _tidemark_stored from ${stored} t) t on ${match}
where (t._tidemark_stored is null or s._tidemark_read is null or ${differ(shared)})
  ${rejects.count > 0 ? `and ${await notRejected(sides, key, rejects)}` : ''}`,
  );
  const repeated = hasKeyIndex(table, plan, key) ? undefined : await findRepeatedKey(script, stored, key);
  if (repeated === undefined) return { comparison };
  return { comparison, problems: [`The target holds the key ${repeated} more than once. "load --full" keeps one.`] };
}

/** The condition that the stored row `t`, if there is one, does not belong to a source row that was rejected. */
async function notRejected(sides: Sides, key: Column[], rejects: RejectedRows): Promise<string> {
  return `not exists (select from ${await stageRejectedKeys(sides, rejects)} s
    where t._tidemark_stored and ${keysMatch(key, new Set(sides.plan.key))})`;
}
