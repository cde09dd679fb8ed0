import { rowHash, withLateColumns } from '../../read/plan';
import { wasCleaned } from '../../state/cleaned-rows';
import { identifyByWholeRow } from '../../target/alter-table';
import { columnList, ROW_HASH } from '../../target/columns';
import { preview, type Merge, type WriteResult, type WriteStrategy } from '../merge/merge';
import { lateColumns, settleByOldHashes } from '../row-hashes/added-columns';
import { followCleanedRows } from '../row-hashes/cleaned';
import { rehash } from '../row-hashes/rehash';
import { followRenamedFiles } from '../row-hashes/renamed-files';
import { indexName } from '../table/indexes';

/** Keeps every row that was ever read, and knows each by a hash of its values. */
export const append: WriteStrategy = {
  ownColumns: () => [{ name: ROW_HASH, type: 'text collate "C"' }],
  keepsRowsAsRead: () => false,
  write: appendRows,
  async finish({ script, plan, table }) {
    if (table.isNew) await identifyByWholeRow(script, plan.table);
    if (table.indexes.some((index) => index.columns[0] === ROW_HASH)) return;
    await script.run(`create index ${indexName(plan, table, 'hash')} on ${plan.table} (${ROW_HASH})`);
  },
};

/**
 * Adds the copies of each row that were read beyond the number that the table has. A row that a replication's clean-up
 * removed counts as still there.
 */
async function appendRows(given: Merge): Promise<WriteResult> {
  const late = await lateColumns(given);
  const whole = late ? { ...given, plan: withLateColumns(given.plan, late) } : given;
  await followRenamedFiles(whole);
  const rest = late && (await settleByOldHashes(whole));
  const merge = rest ? { ...whole, rows: rest.rows } : whole;
  const { script, plan, rows, table, report } = merge;
  const since = await rehash(merge, rest);
  const cleaned = await followCleanedRows(merge);
  const columns = columnList(merge.columns);
  const hashed = `select *, ${rowHash(plan, merge.columns, 's')} as ${ROW_HASH} from ${rows} s`;
  const fresh = table.isNew ? `(${hashed}) s` : surplusCopies(merge, hashed, cleaned);
  await preview(merge, 'insert', `select ${columns} from ${fresh}`);
  report.inserted = await script.run(
    `insert into ${plan.table} (${columns}, ${ROW_HASH})\nselect ${columns}, ${ROW_HASH} from ${fresh}`,
  );
  return { since, late, written: table.isNew ? undefined : rows };
}

/** In the order in which they were read, by which a replication breaks its ties. */
function surplusCopies({ plan }: Merge, hashed: string, cleaned: boolean): string {
  return `(with staged as materialized (select *, row_number() over () as _tidemark_place from (${hashed}) s)
select s.* from (
  select *, row_number() over (partition by ${ROW_HASH} order by _tidemark_place) as _tidemark_copy from staged) s
left join (
  select ${ROW_HASH}, count(*) as copies from ${plan.table} where ${ROW_HASH} in (select ${ROW_HASH} from staged) group by 1) t
  on t.${ROW_HASH} = s.${ROW_HASH}
where s._tidemark_copy > coalesce(t.copies, 0)${cleaned ? ` and not ${wasCleaned(plan.name, `s.${ROW_HASH}`)}` : ''}
order by s._tidemark_place) s`;
}
