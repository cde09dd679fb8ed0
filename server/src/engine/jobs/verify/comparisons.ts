import { hashedColumns } from '../../read/plan';
import type { RejectedRows } from '../../read/rejected-rows';
import { columnList, columnOf, hashOf, LOADED_AT, type Column } from '../../target/columns';
import { columnsWithNulls, findRepeatedKey, keyColumns, keysMatch, label } from '../../target/keys';
import { comparable } from '../../target/types';
import { findEarlierCopies, IS_EARLIER_COPY, stageRejectedKeys } from '../../write/merge/earlier-copies';
import { valuesDiffer } from '../../write/merge/keyed-changes';
import { unreadRows } from '../../write/merge/pairing';
import { oneRowPerKey } from '../../write/merge/version';
import { hasKeyIndex } from '../../write/table/indexes';
import { namesWhere, summarise } from './differences';
import { alignSides, type Findings, type Sides } from './sides';
import { unsettledByKey } from './unsettled';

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
  const marked = await unsettledByKey(sides, rows, key);
  // Sorted apart from the join, which would have to hand on the columns of both sides: more than a query can have.
  const comparison = await summarise(
    sides,
    rows,
    `select kind, label, fields, 1, row_number() over (order by ${columnList(either)}), unsettled::int from (
select case when t._tidemark_stored is null then 'missing' when s._tidemark_read is null then 'extra' else 'different' end as kind,
  case when s._tidemark_read then ${label(key, 's')} else ${label(key, 't')} end as label,
  ${namesWhere(shared, (column) => valuesDiffer([column]))} as fields,
  coalesce(${marked.condition}, false) as unsettled,
  ${either.map(({ value, name }) => `${value} as ${name}`).join(', ')}
from (select *, true as _tidemark_read from ${marked.rows} s) s
full join (select *, true as _tidemark_stored from ${sides.narrowed?.stored ?? stored} t) t on ${match}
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
  const { rows, stored, shared, unsettled } = sides;
  const hash = hashOf(shared.map((column) => columnOf('t', column)));
  const side = (from: string, weight: number, changed: number, mayHaveLeft = 'false'): string =>
    `select ${hash} as hash, (${label(shared, 't')}) collate "C" as label, ${weight} as weight,
  ${changed} as changed, ${mayHaveLeft} as may_have_left from ${from} t`;
  const all = [side(rows, 1, 0), side(stored, -1, 0, unsettled?.mayHaveLeft)];
  if (unsettled) all.push(side(unsettled.changed, 0, 1));
  // Equal rows can't be told apart, so the copies that have to be in the source are the first to count as extra.
  const leftOut = `case when sum(weight) > 0 then least(sum(weight), sum(changed))
  else greatest(-sum(weight) - count(*) filter (where weight < 0 and not may_have_left), 0) end`;
  const comparison = await summarise(
    sides,
    rows,
    `select case when sum(weight) > 0 then 'missing' else 'extra' end, min(label), null::text[], abs(sum(weight)), min(label),
  ${leftOut}
from (${all.join(' union all ')}) both_sides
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
  return copies
    ? { ...sides, ...alignSides(script, plan, table, incoming, sides.end, `not ${IS_EARLIER_COPY}`) }
    : sides;
}
