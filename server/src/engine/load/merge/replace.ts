import { Failure } from '../../../protocol/failure';
import { insertWithKept, setAside } from '../../drift/kept-values';
import { applyBrake } from '../brake';
import { columnList } from '../columns';
import { preview, type Merge } from './merge';
import { warnOfEarlierCopies } from './spare';

/** A full load with no key. DELETE rather than TRUNCATE, after which a reader with an older snapshot sees no rows. */
export async function replaceRows(merge: Merge): Promise<void> {
  const { script, plan, rows, report } = merge;
  const columns = columnList(merge.columns);
  await refuseCascade(merge);
  await preview(merge, 'delete', `select ${columns} from ${plan.table}`);
  await preview(merge, 'insert', `select ${columns} from ${rows} s`);
  await warnOfEarlierCopies(merge);
  const kept = await setAside(merge);
  report.deleted = await script.run(`delete from ${plan.table}`);
  const after = report.read - report.rejected;
  applyBrake(plan, report, report.deleted, report.deleted - after, after);
  report.inserted = kept
    ? await insertWithKept(merge, kept)
    : await script.run(`insert into ${plan.table} (${columns})\nselect ${columns} from ${rows} s`);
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
