import { hashedColumns } from '../../read/plan';
import type { RejectedRows } from '../../read/rejected-rows';
import { columnList, columnOf, hashOf, LOADED_AT, type Column } from '../../target/columns';
import { columnsWithNulls, findRepeatedKey, keyColumns, keysMatch } from '../../target/keys';
import { comparable } from '../../target/types';
import { findEarlierCopies, IS_EARLIER_COPY, stageRejectedKeys } from '../../write/merge/earlier-copies';
import { valuesDiffer } from '../../write/merge/keyed-changes';
import { unreadRows } from '../../write/merge/pairing';
import { oneRowPerKey } from '../../write/merge/version';
import { hasKeyIndex } from '../../write/table/indexes';
import { label, namesWhere, summarise } from './differences';
import { alignSides, type Findings, type Sides } from './sides';

/** Pairs each stored row with the version of its key that a full load would choose. */
export async function compareByKey(sides: Sides, rejects: RejectedRows): Promise<Findings> {
  const { script, plan, table, shared, stored } = sides;
  const key = keyColumns(plan.key, shared);
  // No load would remove them.
  const keepsGoneKeys = plan.object.deletes === 'ignore';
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
  ${namesWhere(shared, (column) => valuesDiffer([column]))} as fields,
  ${either.map(({ value, name }) => `${value} as ${name}`).join(', ')}
from (select *, true as _tidemark_read from ${rows} s) s
full join (select *, true as _tidemark_stored from ${stored} t) t on ${match}
where t._tidemark_stored is null or s._tidemark_read is null or ${valuesDiffer(shared)} offset 0) differing
where ${rejects.count > 0 ? await notRejected(sides, key, rejects) : 'true'}${keepsGoneKeys ? ` and kind <> 'extra'` : ''}`,
  );
  const repeated = hasKeyIndex(table, plan, key) ? undefined : await findRepeatedKey(script, stored, key);
  if (repeated === undefined) return { comparison };
  return { comparison, problems: [`The target holds the key ${repeated} more than once. A full load keeps one.`] };
}

/** The condition that a difference is not the stored row of a source row that was rejected. */
async function notRejected(sides: Sides, key: Column[], rejects: RejectedRows): Promise<string> {
  const stored = key.map((column, index) => `differing.k${index} as ${columnOf(undefined, column)}`);
  return `not exists (select from ${await stageRejectedKeys(sides, rejects)} s, (select ${stored.join(', ')}) t
    where differing.kind <> 'missing' and ${keysMatch(key, new Set(sides.plan.key))})`;
}

/** With no key, each row has to occur equally often on both sides. */
export async function compareKeyless(sides: Sides): Promise<Findings> {
  const { rows, stored, shared } = sides;
  const hash = hashOf(shared.map((column) => columnOf('r', column)));
  const side = (from: string, weight: number): string =>
    `select ${hash} as hash, (${label(shared, 'r')}) collate "C" as label, ${weight} as weight from ${from} r`;
  const comparison = await summarise(
    sides,
    rows,
    `select case when sum(weight) > 0 then 'missing' else 'extra' end, min(label), null::text[], abs(sum(weight)), min(label)
from (${side(rows, 1)} union all ${side(stored, -1)}) both_sides
group by hash having sum(weight) <> 0`,
  );
  return { comparison };
}

/** Leaves out the stored rows that a load would keep for rejected rows with no known key. */
export async function withoutEarlierCopies(sides: Sides, rejects: RejectedRows): Promise<Sides> {
  const { script, plan, table, incoming, shared } = sides;
  const types = new Map(table.columns.map(({ name, type }) => [name, type]));
  const isUpToDate = types.has(LOADED_AT) && shared.every(({ name, type }) => types.get(name) === type);
  if (!rejects.hasUnknownKeys || !isUpToDate) return sides;
  const columns = hashedColumns(plan, shared);
  const unread = unreadRows(sides, plan.key.length > 0 ? keyColumns(plan.key, shared) : columns);
  const copies = await findEarlierCopies({ ...sides, rejects, last: null }, columns, unread);
  return copies ? alignSides(script, plan, table, incoming, sides.end, `not ${IS_EARLIER_COPY}`) : sides;
}
