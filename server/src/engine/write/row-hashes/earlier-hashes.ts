/**
 * A row that is older than a column has no value there, but its hash tells the one that its source row had. While that hash can
 * still be worked out, the row is matched by it, or a change in that column would be taken for the stored row.
 */
import { quoteText } from '../../../sql/quote';
import { sameSet } from '../../read/changes/staleness';
import { hashedColumns, rowHash } from '../../read/plan';
import { columnOf, LOADED_AT, ROW_HASH } from '../../target/columns';
import { hashesChanged, type Shared } from '../merge/changed-fields';
import type { Merge } from '../merge/merge';
import { pair, type Compared } from '../merge/pairing';
import type { AddedDefault } from './added-defaults';

/** The merge without its new columns. Undefined unless the stored hashes are those of the others. */
export function beforeAdditions(merge: Merge): Merge | undefined {
  const { plan, table, last, altered } = merge;
  if (last?.mergeStrategy !== 'append' || last.tableOid !== table.oid) return undefined;
  const isOld = ({ name }: { name: string }): boolean => !altered.added.includes(name);
  const without = {
    ...merge,
    plan: { ...plan, columns: plan.columns.filter(isOld) },
    incoming: merge.incoming.filter(isOld),
    columns: merge.columns.filter(isOld),
  };
  return hashesChanged(without) ? undefined : without;
}

/** `among` is a condition on the stored row `t`. Answers with the one for the rows that may still be matched by their values. */
export async function pairByEarlierHashes(
  merge: Merge,
  shared: Shared[],
  defaults: AddedDefault[],
  among: string,
): Promise<string> {
  // Timestamps in UTC sort as their texts do.
  const youngest = shared
    .flatMap(({ since }) => since ?? [])
    .sort()
    .at(-1);
  const older = beforeAdditions(merge)?.columns;
  if (youngest === undefined || !older) return among;
  const { plan, columns } = merge;
  const isBound = `t.${LOADED_AT} < ${quoteText(youngest)} and t.${ROW_HASH} is not null`;
  const byHash: Compared = { t: `t.${ROW_HASH}`, s: rowHash(plan, older, 's') };
  const nulls = hashedColumns(plan, columns)
    .filter((column) => !older.includes(column))
    .map((column) => ({ t: 'true', s: `num_nulls(${columnOf('s', column)}) = 1` }));
  for (const also of nulls.length > 0 ? [nulls, defaults, defaults.filter(({ inKey }) => inKey)] : [])
    await pair(merge, { on: [byHash, ...also], among: `${among} and ${isBound}` });
  // A row that was not read when the column came has the hash of its own values, which tells nothing.
  const wasUnread = readsMore(merge) ? `t.${ROW_HASH} = ${rowHash(plan, older, 't')}` : 'false';
  return `${among} and ((${isBound}) is not true or ${wasUnread})`;
}

function readsMore({ last, plan: { shape } }: Merge): boolean {
  if (!last || last.postponed.length > 0 || !sameSet(last.descendants, shape.descendants)) return true;
  return (['database', 'object', 'definition', 'filter', 'parameters'] as const).some((it) => last[it] !== shape[it]);
}
