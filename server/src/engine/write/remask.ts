/** A table whose masks have changed holds values that no load would give now: real ones, or those of another secret. */
import { addedColumns, keepsVersions } from '../../catalog/model/strategies';
import { Failure } from '../../protocol/failure';
import { refuseLostMasks } from '../masks/lost-masks';
import { remaskedColumns } from '../masks/stored-masks';
import type { LoadPlan } from '../read/plan';
import { removeProfile } from '../state/profiles';
import { groupRejects, removeRejects } from '../state/rejects';
import { purgeHistory } from '../state/run-history';
import type { LastLoad, StoredMasks } from '../state/tables';
import type { TargetTable } from '../target/inspect-table';
import type { Script } from '../target/script';
import { renamedColumns } from './table/structure';

/**
 * Empties such a table, and removes whatever else could show its values. Answers with the number of rows that it had, or
 * with nothing if no mask has changed. It fails, unless confirmed, where reading the source would not bring all back.
 */
export async function emptyIfRemasked(
  script: Script,
  plan: LoadPlan,
  table: TargetTable,
  last: LastLoad,
): Promise<number | undefined> {
  const renamed = renamedColumns(plan, table, last);
  const nameNow = (name: string): string => renamed.get(name) ?? name;
  const stored = Object.fromEntries(Object.entries(last.masks ?? {}).map(([name, mask]) => [nameNow(name), mask]));
  refuseLostMasks(plan.object, stored, plan.peers);
  const present = table.columns.map(({ name }) => nameNow(name));
  const loaded = plan.columns.map(({ name }) => name);
  const [column] = remaskedColumns(
    loaded.filter((name) => present.includes(name)),
    stored,
    plan.shape.masks,
  );
  if (column === undefined) return undefined;

  const cause = `The mask of "${column}" or its secret has changed, so ${plan.table} has to be emptied and loaded anew.`;
  if (plan.range) throw new Failure(`${cause} Load it without a range first.`);
  const rows = await script.count(plan.table);
  const kept = present.find((name) => !loaded.includes(name) && !addedColumns(plan.object).includes(name));
  const loss = kept === undefined ? lossOfRows(plan, last) : `the values of "${kept}", which is no longer loaded`;
  if (rows > 0 && loss !== undefined && !plan.confirmed && !plan.dryRun) {
    throw new Failure(`${cause} That would lose ${loss}. Nothing was changed.`, { detail: { code: 'unconfirmed' } });
  }

  // After a DELETE, the values would stay in the table's file.
  await script.run(`truncate ${plan.table}`);
  const { session } = script;
  for (const group of await groupRejects(session, plan.object.name))
    await removeRejects(session, plan.object.name, group);
  await removeProfile(session, plan.name);
  const fields = plan.object.fields.map((field) => ({
    ...field,
    enabled: field.enabled && !plan.maskers.has(field.metadata.name),
  }));
  await purgeHistory(session, { ...plan.object, fields });
  return rows;
}

/** For a table that no load has filled, or that was dropped since. */
export function followMasksAnew(plan: LoadPlan, last: LastLoad | null): void {
  refuseLostMasks(plan.object, last?.masks, plan.peers);
}

function lossOfRows({ object, deletes }: LoadPlan, last: LastLoad): string | undefined {
  const strategies = [object.mergeStrategy, last.mergeStrategy];
  if (strategies.some((it) => it === 'history' || keepsVersions(it)))
    return 'the versions of rows that the source no longer has';
  return deletes === 'hard' ? undefined : 'any rows that have left the source';
}

/** The masks of the loaded columns, and of those that are only kept. */
export function keptMasks({ columns, shape }: LoadPlan, last: LastLoad | null): StoredMasks | undefined {
  const kept = Object.entries(last?.masks ?? {}).filter(([name]) => !columns.some((column) => column.name === name));
  return kept.length > 0 ? { ...Object.fromEntries(kept), ...shape.masks } : shape.masks;
}
