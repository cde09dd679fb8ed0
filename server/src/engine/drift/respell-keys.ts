import { columnOf, type Column } from '../load/columns';
import type { Merge } from '../load/merge/merge';
import { isText } from '../load/types';
import { CONVENTIONS, infersTypes, meaningOf, PLAIN } from './spellings';

/**
 * A key column that has just become text holds `2024-01-31`, where the source now sends `31.01.2024`. The stored keys
 * take the source's spelling, or each row would be loaded a second time.
 */
export async function respellKeys({ script, plan, table, rows }: Merge, key: Column[]): Promise<void> {
  if (!infersTypes(plan)) return;
  for (const column of key) {
    const former = table.columns.find(({ name }) => name === column.name)?.type;
    if (former === undefined || isText(former) || !isText(column.type)) continue;
    const [read, stored] = [columnOf('s', column), columnOf('t', column)];
    // Read the wrong way round, 01/02/2024 would give its spelling to another row's key.
    const monthFirst =
      /^M/i.test(String(plan.object.options.dateFormat)) ||
      (await script.any(`${rows} s where ${read} ~ '^[0-9]{1,2}[./-](1[3-9]|[23][0-9])[./-][0-9]{4}'`));
    for (const convention of CONVENTIONS.filter(({ dayFirst }) => !monthFirst || !dayFirst)) {
      await script.run(
        `update ${plan.table} t set ${columnOf(undefined, column)} = n.spelling
from (select ${meaningOf(read, convention)} as meaning, min(${read}) as spelling from ${rows} s
      where not exists (select from ${plan.table} t where ${stored} = ${read}) group by 1) n
where n.meaning = ${meaningOf(stored, PLAIN)} and not exists (select from ${rows} s where ${read} = ${stored})`,
      );
    }
  }
}
