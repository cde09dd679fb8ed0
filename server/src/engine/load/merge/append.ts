import { wasCleaned } from '../../state/cleaned-rows';
import type { LoadedColumn } from '../../state/tables';
import { columnList, ROW_HASH } from '../columns';
import { followCleanedRows } from './cleaned';
import { preview, type Merge } from './merge';
import { rehash } from './rehash';
import { rowHash } from './row-hash';

/**
 * Adds each row whose hash the table lacked before this statement, so identical rows of one read all arrive. A row
 * that a replication's clean-up removed counts as still there. Answers with the columns that older rows have no value for.
 */
export async function appendRows(merge: Merge): Promise<Map<string, LoadedColumn['since']>> {
  const { script, plan, rows, report } = merge;
  const since = await rehash(merge);
  const cleaned = await followCleanedRows(merge);
  const notCleaned = cleaned ? `\n  and not ${wasCleaned(plan.name, `s.${ROW_HASH}`)}` : '';
  const columns = columnList(merge.columns);
  const fresh = `(select *, ${rowHash(plan, merge.columns, 's')} as ${ROW_HASH} from ${rows} s offset 0) s
where not exists (select from ${plan.table} t where t.${ROW_HASH} = s.${ROW_HASH})${notCleaned}`;
  await preview(merge, 'insert', `select ${columns} from ${fresh}`);
  report.inserted = await script.run(
    `insert into ${plan.table} (${columns}, ${ROW_HASH})\nselect ${columns}, ${ROW_HASH} from ${fresh}`,
  );
  return since;
}
