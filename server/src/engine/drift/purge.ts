import { targetName } from '../../catalog/names';
import { Failure } from '../../protocol/failure';
import { quoteName } from '../../sql/quote';
import { LOADED_AT, ROW_HASH } from '../load/columns';
import type { LoadPlan } from '../load/plan';
import type { Script } from '../load/script';
import { inspectTable, type TargetTable } from '../load/target-table';
import { viewsUsing } from './views';

/** Fails before anything is read, if there are columns to drop and that is not confirmed or not possible. */
export async function checkPurge(script: Script, plan: LoadPlan, table: TargetTable, yes: boolean): Promise<void> {
  const columns = disabledColumns(plan, table);
  for (const column of columns) {
    const views = await viewsUsing(script, plan.table, column);
    if (views === undefined) continue;
    throw new Failure(
      `Column "${column}" of ${plan.table} can't be dropped, as a view uses it: ${views}. ` +
        'Drop the view or take the column out of it. Nothing was changed.',
    );
  }
  if (columns.length === 0 || yes || plan.dryRun) return;
  throw new Failure(
    `--purge-disabled would drop these columns of ${plan.table}, with their values: ` +
      `${columns.map(quoteName).join(', ')}. Add --yes to drop them. Nothing was changed.`,
  );
}

/** Answers with a sentence for each column that it dropped. */
export async function purgeDisabled(script: Script, plan: LoadPlan): Promise<string[]> {
  const table = await inspectTable(script.session, plan.name);
  const columns = table ? disabledColumns(plan, table) : [];
  for (const column of columns) await script.run(`alter table ${plan.table} drop column ${quoteName(column)}`);
  return columns.map((column) => `Column "${column}" was dropped, as its field is disabled.`);
}

/** Not those of removed fields: their values may exist nowhere else. */
function disabledColumns(plan: LoadPlan, table: TargetTable): string[] {
  const disabled = new Set(plan.shape.excluded.map(targetName));
  const needed = new Set([LOADED_AT, ROW_HASH, ...plan.columns.map(({ name }) => name)]);
  return table.columns.map(({ name }) => name).filter((name) => disabled.has(name) && !needed.has(name));
}
