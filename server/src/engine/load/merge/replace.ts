import { applyBrake } from '../brake';
import { columnList } from '../columns';
import { preview, type Merge } from './merge';

/** A full load with no key. DELETE rather than TRUNCATE, after which a reader with an older snapshot sees no rows. */
export async function replaceRows(merge: Merge): Promise<void> {
  const { script, plan, rows, report } = merge;
  const columns = columnList(merge.columns);
  await preview(merge, 'delete', `select ${columns} from ${plan.table}`);
  await preview(merge, 'insert', `select ${columns} from ${rows} s`);
  report.deleted = await script.run(`delete from ${plan.table}`);
  applyBrake(plan, report, report.deleted, report.deleted - report.read, report.read);
  report.inserted = await script.run(`insert into ${plan.table} (${columns})\nselect ${columns} from ${rows} s`);
}
