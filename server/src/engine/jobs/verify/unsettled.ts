/** For `settled`: which differences a change in the source since the last load explains. */
import { isFileSet } from '../../../catalog/model/strategies';
import { FILE_FIELD } from '../../../db/common/metadata';
import { isWrittenSince } from '../../../db/postgres/common/read-statement';
import { quoteText } from '../../../sql/quote';
import { dedupes } from '../../read/plan';
import { stagedRows } from '../../read/stage';
import { afterLastLoad } from '../../state/tables';
import { columnList, columnOf, type Column } from '../../target/columns';
import { columnsWithNulls, keyList, keysMatch } from '../../target/keys';
import { isText } from '../../target/types';
import { CHANGED, type Evidence } from './changed-rows';
import type { Sides, Unsettled } from './sides';

export async function unsettledOf(sides: Sides, { by }: Evidence): Promise<Unsettled> {
  const { script, plan, incoming, columns, rows } = sides;
  await script.ask(`analyze ${CHANGED}`);
  const changed = stagedRows(plan, incoming, columns, CHANGED);
  // A column is retyped in a subtransaction, whose later id all the rows then have.
  const rewrites = `select a.xmin::text from pg_attribute a where attrelid = ${quoteText(plan.table)}::regclass`;
  const horizon = await afterLastLoad(script.session, plan.name);
  const isLoaded = `not (${isWrittenSince(horizon)} and xmin::text not in (${rewrites}))`;
  const sameFiles = `select ${FILE_FIELD} from ${rows} s except select ${FILE_FIELD} from ${changed} s`;
  return {
    changed,
    isLoaded,
    mayHaveLeft: by === 'files' ? `${isLoaded} and t.${FILE_FIELD} not in (${sameFiles})` : isLoaded,
  };
}

/**
 * Marks the changed keys among `rows`, and gives the condition that such a row `s` and the stored row `t` differ
 * through a change in the source. A stored row that something else wrote is wrong whatever became of the source's.
 */
export async function unsettledByKey(
  sides: Sides,
  rows: string,
  key: Column[],
): Promise<{ rows: string; condition: string }> {
  if (!sides.unsettled) return { rows, condition: 'false' };
  const { changed, isLoaded, mayHaveLeft } = sides.unsettled;
  const nulls = await columnsWithNulls(sides.script, changed, key);
  const keys = `select distinct on (${keyList(key, 'c')}) ${columnList(key, 'c')}, true as _tidemark_changed from ${changed} c`;
  const isChanged = 's._tidemark_changed is not null';
  return {
    rows: `(select s.*, t._tidemark_changed from ${rows} s left join (${keys}) t on ${keysMatch(key, nulls)})`,
    condition: `case when t._tidemark_stored is null then ${isChanged}
    when s._tidemark_read is null then ${mayHaveLeft}
    else ${isChanged} and ${isLoaded} or ${showsEarlierVersion(sides)} and ${mayHaveLeft} end`,
  };
}

/** Where a key has several versions, deleting the stored one brings an earlier one forward, which nothing has written. */
function showsEarlierVersion({ plan, shared }: Sides): string {
  if (!dedupes(plan)) return 'false';
  if (isFileSet(plan.object)) return 'true';
  const stamp = shared.find(({ name, type }) => name === plan.watermark?.column.name && !isText(type));
  if (!stamp) return 'false';
  const [read, stored] = [columnOf('s', stamp), columnOf('t', stamp)];
  return `coalesce(${read} < ${stored}, ${stored} is not null)`;
}
