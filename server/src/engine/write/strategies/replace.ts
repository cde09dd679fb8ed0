import { Failure } from '../../../protocol/failure';
import { hashedColumns } from '../../read/plan';
import { identifyByWholeRow } from '../../target/alter-table';
import { columnList } from '../../target/columns';
import { applyBrake, brakesAtFirstDeletion } from '../merge/brake';
import { sharedColumns } from '../merge/changed-fields';
import { IS_EARLIER_COPY, keepEarlierCopies } from '../merge/earlier-copies';
import { guardKeptValues, insertWithKept, setAside } from '../merge/kept-values';
import { preview, type Merge, type WriteResult, type WriteStrategy } from '../merge/merge';
import { unreadRows } from '../merge/pairing';

/** A full load with no key. */
export const replace: WriteStrategy = {
  ownColumns: () => [],
  keepsRowsAsRead: () => true,
  write: replaceRows,
  finish: async ({ script, plan, table }) => (table.isNew ? identifyByWholeRow(script, plan.table) : undefined),
};

/** DELETE rather than TRUNCATE, after which a reader with an older snapshot sees no rows. */
async function replaceRows(merge: Merge): Promise<WriteResult> {
  const { script, plan, rows, table, rejects, report } = merge;
  const columns = columnList(merge.columns);
  await refuseCascade(merge);
  const unread = unreadRows(merge, hashedColumns(plan, sharedColumns(merge)));
  const staying = rejects.count > 0 && !table.isNew ? await keepEarlierCopies(merge, unread) : 0;
  const replaced = `${plan.table} t where ${staying > 0 ? `not ${IS_EARLIER_COPY}` : 'true'}`;
  await preview(merge, 'delete', `select ${columns} from ${replaced}`);
  await preview(merge, 'insert', `select ${columns} from ${rows} s`);
  const gone = brakesAtFirstDeletion(merge) ? (await script.count(`${unread} unread`)) - staying : undefined;
  const kept = await setAside(merge, replaced);
  if (kept) await guardKeptValues(merge, kept);
  report.deleted = await script.run(`delete from ${replaced}`);
  const arriving = report.read - report.rejected;
  applyBrake(merge, report.deleted + staying, gone ?? report.deleted - arriving, arriving + staying);
  report.inserted = kept
    ? await insertWithKept(merge, kept)
    : await script.run(`insert into ${plan.table} (${columns})\nselect ${columns} from ${rows} s`);
  return {};
}

/** Every row is deleted on the way, changed or not, and a foreign key that acts on that would reach other tables. */
async function refuseCascade({ script, plan }: Merge): Promise<void> {
  const found = await script.ask(
    `select conname, conrelid::regclass as owner from pg_constraint
     where confrelid = $1::regclass and conrelid <> confrelid and confdeltype in ('c', 'n', 'd') limit 1`,
    [plan.table],
  );
  if (!found) return;
  throw new Failure(
    `With no key, the load replaces all rows of ${plan.table}, which would delete or change rows of ${found.owner} ` +
      `through its foreign key "${found.conname}". Set a "candidateKey", or drop that foreign key.`,
  );
}
