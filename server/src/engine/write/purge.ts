import { addedColumns } from '../../catalog/model/strategies';
import { disabledColumnsOf } from '../../catalog/model/target-names';
import { Failure } from '../../protocol/failure';
import { quoteName } from '../../sql/quote';
import type { LoadPlan } from '../read/plan';
import { disabledAmong, heldAtMost } from '../state/held-fields';
import { groupRejects, removeRejects, type RejectGroup } from '../state/rejects';
import { purgeHistory } from '../state/run-history';
import type { LastLoad } from '../state/tables';
import { dropColumn } from '../target/alter-table';
import { ROW_HASH } from '../target/columns';
import { inspectTable, type TargetTable } from '../target/inspect-table';
import type { Script } from '../target/script';
import { viewsUsing } from '../target/views';
import { strategyOf } from './strategies';
import { history } from './strategies/history';
import { currentViewOf, defineCurrentView } from './table/current-view';
import { renamedColumns } from './table/structure';

/** Fails before anything is read, if there is something to remove and that is not confirmed or not possible. */
export async function checkPurge(
  script: Script,
  plan: LoadPlan,
  { table, last }: { table: TargetTable | undefined; last: LastLoad | null },
  yes: boolean,
): Promise<void> {
  const columns = table ? disabledColumns(plan, table, renamedColumns(plan, table, last)) : [];
  for (const column of columns) {
    const views = await viewsUsing(script, {
      relation: plan.table,
      column,
      except: isHistory(plan) ? currentViewOf(plan.name) : undefined,
    });
    if (views === undefined) continue;
    throw new Failure(
      `Column "${column}" of ${plan.table} can't be dropped, as a view uses it: ${views}. ` +
        'Drop the view or take the column out of it. Nothing was changed.',
    );
  }
  if (yes || plan.dryRun) return;
  const rejects = await revealingRejects(script, plan);
  const losses = [
    columns.length > 0 && `these columns of ${plan.table}, with their values: ${columns.map(quoteName).join(', ')}`,
    rejects.length > 0 && described(rejects),
  ].filter(Boolean);
  if (losses.length === 0) return;
  throw new Failure(`The purge would drop ${losses.join('; and ')}. Nothing was changed.`, {
    detail: { code: 'unconfirmed' },
  });
}

/** Answers with a sentence for each thing that it dropped. */
export async function purgeDisabled(script: Script, plan: LoadPlan): Promise<string[]> {
  const table = await inspectTable(script.session, plan.name);
  const columns = table ? disabledColumns(plan, table) : [];
  const drop = async (): Promise<void> => {
    for (const column of columns) await dropColumn(script, plan.table, column);
  };
  await (isHistory(plan) && columns.length > 0 ? defineCurrentView(script, plan, drop) : drop());
  const rejects = await revealingRejects(script, plan);
  for (const group of rejects) await removeRejects(script.session, plan.object.name, group);
  await purgeHistory(script.session, plan.object);
  return [
    ...columns.map((column) => `Column "${column}" was dropped, as its field is disabled.`),
    ...(rejects.length > 0 ? [`The purge dropped ${described(rejects)}.`] : []),
  ];
}

async function revealingRejects({ session }: Script, { object }: LoadPlan): Promise<RejectGroup[]> {
  const groups = await groupRejects(session, object.name);
  return groups.filter(({ held }) => disabledAmong(held ?? heldAtMost(object), object).length > 0);
}

function described(groups: RejectGroup[]): string {
  const total = groups.reduce((sum, { count }) => sum + count, 0);
  return `${total} stored ${total === 1 ? 'reject' : 'rejects'} that could show a disabled field`;
}

/** Not those of removed fields: their values may exist nowhere else. */
function disabledColumns(plan: LoadPlan, table: TargetTable, renamed = new Map<string, string>()): string[] {
  const disabled = new Set(disabledColumnsOf(plan.object));
  const needed = new Set([ROW_HASH, ...addedColumns(plan.object), ...plan.columns.map(({ name }) => name)]);
  return table.columns
    .map(({ name }) => name)
    .filter((name) => disabled.has(renamed.get(name) ?? name) && !needed.has(renamed.get(name) ?? name));
}

function isHistory(plan: LoadPlan): boolean {
  return strategyOf(plan) === history;
}
