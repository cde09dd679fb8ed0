import { Failure } from '../../../protocol/failure';
import { columnOf, type Column } from '../../target/columns';
import { findRepeatedKey, keyColumns, keyList, keysMatch } from '../../target/keys';
import type { Merge } from './merge';
import { newestFirst } from './version';

/**
 * Makes the stored rows unique by a key that they were not loaded under, so that the merge duplicates nothing.
 * Answers with the number of rows `among` them that had to go, by a statement that starts with `removal`.
 */
export async function rekey(
  merge: Merge,
  key: Column[],
  among = 'true',
  removal = `delete from ${merge.plan.table} t using`,
): Promise<number> {
  const { script, plan } = merge;
  await fillNewKeyColumns(merge, key);
  const repeated = await findRepeatedKey(script, `(select * from ${plan.table} t where ${among})`, key);
  if (repeated === undefined) return 0;
  if (!plan.full) {
    throw new Failure(
      `${plan.table} holds the key ${repeated} more than once, as it was loaded under another key or strategy, and ` +
        'an incremental load does not choose among them. One full load keeps one row per key.',
      { detail: { code: 'full-load-needed', object: plan.object.name } },
    );
  }
  return script.run(
    `${removal}
  (select t.tableoid as part, t.ctid as place,
         row_number() over (partition by ${keyList(key, 't')} order by ${newestFirst(merge, 't')}t.ctid desc) as n
       from ${plan.table} t where ${among}) ranked
where ranked.n > 1 and ranked.part = t.tableoid and ranked.place = t.ctid`,
  );
}

/** A key column that was not loaded before is NULL or out of date in every row; the old key finds its values. */
async function fillNewKeyColumns({ script, plan, rows, columns, altered, last }: Merge, key: Column[]): Promise<void> {
  const renamed = (name: string): string => altered.renamed.get(name) ?? name;
  const loaded = last?.columns.map((column) => renamed(column.name));
  const unfilled = key.filter(({ name }) => altered.added.includes(name) || loaded?.includes(name) === false);
  if (unfilled.length === 0) return;
  const filled = columns.filter(({ name }) => !altered.added.includes(name));
  const oldKey = keyColumns(last?.key.map(renamed) ?? [], filled);
  if (oldKey.length === 0 || oldKey.length !== last?.key.length) {
    if (plan.full || !(await script.any(plan.table))) return;
    throw new Failure(
      `The rows in ${plan.table} have no value for the key field "${unfilled[0]?.name}", so they cannot be ` +
        'matched with the source. One full load replaces them.',
      { detail: { code: 'full-load-needed', object: plan.object.name, allowDeletes: true } },
    );
  }
  await script.run(
    `update ${plan.table} t
set ${unfilled.map((column) => `${columnOf(undefined, column)} = ${columnOf('s', column)}`).join(', ')}
from (select distinct on (${keyList(oldKey)}) * from ${rows} s order by ${keyList(oldKey)}, ${keyList(key)}) s
where ${keysMatch(oldKey, new Set(last.key.map(renamed)))}`,
  );
}
