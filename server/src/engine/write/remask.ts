/** A table whose masks have changed holds values that no load would give now: real ones, or those of another secret. */
import type { CatalogObject } from '../../catalog/model/model';
import { addedColumns, keepsVersions } from '../../catalog/model/strategies';
import { withSourceNames } from '../../catalog/model/target-names';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { refuseLostMasks } from '../masks/lost-masks';
import { remaskedColumns } from '../masks/stored-masks';
import { profiledMasks, type LoadPlan } from '../read/plan';
import { CLEANED_ROWS, cleanedFrom } from '../state/cleaned-rows';
import { readProfiledMasks, removeProfile } from '../state/profiles';
import { groupRejects, removeRejects } from '../state/rejects';
import { emptyReplica, lockReplicaTables, replicasOf, type Replica } from '../state/replicas';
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
  if (!last.masks && !plan.shape.masks) return undefined;
  const renamed = renamedColumns(plan, table, last);
  const nameNow = (name: string): string => renamed.get(name) ?? name;
  const stored = Object.fromEntries(Object.entries(last.masks ?? {}).map(([name, mask]) => [nameNow(name), mask]));
  refuseLostMasks(plan.object, stored, plan.peers);
  const present = table.columns.map(({ name }) => nameNow(name));
  const replicas = await replicasOf(script.session, plan.name);
  const cause = causeAmong(plan, [...present, ...replicas.flatMap(({ columns }) => columns)], stored);
  if (cause === undefined) return undefined;

  const rows = await script.count(plan.table);
  const loaded = plan.columns.map(({ name }) => name);
  const kept = present.find((name) => !loaded.includes(name) && !addedColumns(plan.object).includes(name));
  const loss = kept === undefined ? lossOfRows(plan, last) : `the values of "${kept}", which is no longer loaded`;
  await emptyAround(script, plan, replicas, cause, rows > 0 ? loss : undefined);
  // After a DELETE, the values would stay in the table's file.
  await script.run(`truncate ${plan.table}`);
  return rows;
}

/** For a table that no load has filled, or that was dropped since. What was merged from an earlier one may be there still. */
export async function followMasksAnew(script: Script, plan: LoadPlan, last: LastLoad | null): Promise<void> {
  if (!plan.peers || (!last?.masks && !plan.shape.masks)) return;
  refuseLostMasks(plan.object, last?.masks, plan.peers);
  const replicas = await replicasOf(script.session, plan.name);
  const merged = replicas.flatMap(({ columns }) => columns);
  const cause = causeAmong(plan, merged, last?.masks);
  if (cause !== undefined) await emptyAround(script, plan, replicas, cause, undefined);
}

/** For a registered object, of which only a profile and a sample say what masks it had. */
export async function forgetIfRemasked(session: Session, plan: LoadPlan): Promise<void> {
  const held = await readProfiledMasks(session, plan.name);
  if (!held) return;
  refuseLostMasks(withSourceNames(plan.object), held.masks, plan.peers);
  const masks = profiledMasks(plan);
  if (remaskedColumns(Object.keys(masks), held.masks, masks).length > 0) await forgetValues(session, plan);
}

function causeAmong(plan: LoadPlan, held: string[], stored: StoredMasks | undefined): string | undefined {
  const loaded = plan.columns.map(({ name }) => name).filter((name) => held.includes(name));
  const [column] = remaskedColumns(loaded, stored, plan.shape.masks);
  if (column === undefined) return undefined;
  const cause = `The mask of "${column}" or its secret has changed, so ${plan.table} has to be emptied and loaded anew.`;
  if (plan.range) throw new Failure(`${cause} Load it without a range first.`);
  return cause;
}

/** Everything but the table itself, whose emptying would lose `loss`. */
async function emptyAround(
  script: Script,
  plan: LoadPlan,
  replicas: Replica[],
  cause: string,
  loss: string | undefined,
): Promise<void> {
  const { session } = script;
  const losses = loss === undefined ? [] : [loss];
  const held = new Map<Replica, string[]>();
  for (const replica of replicas) {
    const tables = await lockReplicaTables(session, replica);
    held.set(replica, tables);
    const rows = tables.map((table) => `select from ${table}`).join(' union all ');
    if (tables.length > 0 && (await script.any(`(${rows}) as held`)))
      losses.push(`the merged rows and backups of ${replica.name}, whose next merge starts again from this load`);
  }
  if (losses.length > 0 && !plan.confirmed && !plan.dryRun) {
    throw new Failure(`${cause} That would lose ${losses.join(', and ')}. Nothing was changed.`, {
      detail: { code: 'unconfirmed' },
    });
  }
  for (const [replica, tables] of held) {
    await emptyReplica(script, replica, tables);
    await purgeHistory(session, { ...withoutMasked(plan), name: replica.name });
  }
  // They hold the keys of cleaned records, and would keep those records from being loaded again.
  await script.run(`delete from ${CLEANED_ROWS} c where ${cleanedFrom(plan.name)}`);
  await forgetValues(session, plan);
}

/** Removes what the state has of an object's values: its rejects, profile and sample, and what runs have quoted. */
async function forgetValues(session: Session, plan: LoadPlan): Promise<void> {
  for (const group of await groupRejects(session, plan.object.name))
    await removeRejects(session, plan.object.name, group);
  await removeProfile(session, plan.name);
  await purgeHistory(session, withoutMasked(plan));
}

function withoutMasked({ object, maskers }: LoadPlan): CatalogObject {
  const fields = object.fields.map((field) => ({
    ...field,
    enabled: field.enabled && !maskers.has(field.metadata.name),
  }));
  return { ...object, fields };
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
