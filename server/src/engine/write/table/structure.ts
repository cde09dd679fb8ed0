import { cutName } from '../../../catalog/metadata/names';
import { disabledColumnsOf } from '../../../catalog/model/target-names';
import { quoteName, quoteText } from '../../../sql/quote';
import { sameIncarnation } from '../../read/changes/staleness';
import type { LoadPlan } from '../../read/plan';
import { heldColumns } from '../../state/held-columns';
import type { LastLoad } from '../../state/tables';
import {
  addColumn,
  alignColumns,
  identifyByWholeRow,
  lacksReplicaIdentity,
  renameColumn,
  type Aligned,
  type WantedColumn,
} from '../../target/alter-table';
import { findCastError } from '../../target/cast-errors';
import { columnDefinitions, LOADED_AT, type Column } from '../../target/columns';
import { legibleIn } from '../../target/encoding';
import { isPublished, type TargetTable } from '../../target/inspect-table';
import { lockForTransaction, lockKey } from '../../target/locks';
import type { Script } from '../../target/script';

const UNCUT_TYPE_NAME_BYTES = 50;

/** What bringing an existing table in line with its source did. */
export interface Alterations extends Aligned {
  /** From the old name to the new. */
  renamed: Map<string, string>;
}

/** A primary key that is added to `required` columns does not scan the table for NULLs. */
export async function createTable(
  script: Script,
  plan: LoadPlan,
  columns: Column[],
  required: Column[],
): Promise<void> {
  // A table's array type gets its name, cut to fit, so two long names created side by side can clash there.
  const stem = cutName(plan.name.table, UNCUT_TYPE_NAME_BYTES);
  if (stem !== plan.name.table) await lockForTransaction(script.session, lockKey('type', plan.name.schema, stem));
  const declared = columns.map((column) =>
    required.includes(column) ? { ...column, type: `${column.type} not null` } : column,
  );
  await script.run(`create table ${plan.table} (${columnDefinitions(declared)})`);
}

/** Added after a first copy, `_loaded_at` costs nothing per row: PostgreSQL keeps that one value in its catalog. */
export async function addOwnColumns(
  script: Script,
  plan: LoadPlan,
  present: Column[],
  others: Column[],
): Promise<void> {
  for (const column of [{ name: LOADED_AT, type: 'timestamptz not null default now()' }, ...others]) {
    if (!present.some(({ name }) => name === column.name)) await addColumn(script, plan.table, column);
  }
}

/** Altering a table locks out its readers and takes its owner, so one that is there already is left alone if it can be. */
export async function ensureReplicaIdentity(script: Script, { table }: LoadPlan): Promise<void> {
  if (!(await lacksReplicaIdentity(script, table)) || !(await isPublished(script, table))) return;
  await identifyByWholeRow(script, table);
}

/** Renames, adds and widens columns, to take the `incoming` ones. */
export async function followSource(
  script: Script,
  plan: LoadPlan,
  table: TargetTable,
  incoming: Column[],
  last: LastLoad | null,
): Promise<Alterations> {
  const renamed = renamedColumns(plan, table, last);
  for (const [from, to] of renamed) await renameColumn(script, plan.table, from, to);
  const present = table.columns.map(({ name, type }) => ({ name: renamed.get(name) ?? name, type }));
  const types = new Map(present.map(({ name, type }) => [name, type]));
  const wanted: WantedColumn[] = [];
  for (const column of incoming) {
    const current = types.get(column.name);
    wanted.push({ ...column, exact: current !== undefined && (await takesAsked(script, plan, column, current)) });
  }
  const ready = (table.unfilled ?? []).map(({ name }) => name);
  for (const name of ready) await commentOnColumn(script, plan, name, null);
  const aligned = await alignColumns(script, { table: plan.table, present, wanted, ready, timezone: plan.timezone });
  const unloaded = (last?.columns ?? [])
    .map(({ name }) => renamed.get(name) ?? name)
    .filter((name) => types.has(name) && !incoming.some((column) => column.name === name));
  const warnings = [
    ...[...renamed].map(([from, to]) => `Column "${from}" was renamed to "${to}", as in the source.`),
    ...aligned.warnings,
    ...unloaded.map((name) => describeUnloaded(plan, name)),
  ];
  return { ...aligned, renamed, warnings };
}

function describeUnloaded({ object }: LoadPlan, column: string): string {
  const kept = `Column "${column}" is no longer loaded, and keeps its values, as its field`;
  return disabledColumnsOf(object).includes(column)
    ? `${kept} is disabled. To drop it, run "tidemark load ${object.name} --purge-disabled --yes".`
    : `${kept} was removed from the source.`;
}

/** Writes the descriptions that there are, and leaves a comment alone where there is none. */
export async function writeComments(script: Script, plan: LoadPlan, table: TargetTable): Promise<void> {
  const comment = await legibleIn(script.session, plan.object.description ?? plan.object.metadata.comment ?? '');
  if (comment && comment !== table.comment) await script.run(`comment on table ${plan.table} is ${quoteText(comment)}`);
  const comments = new Map(table.columns.map((column) => [column.name, column.comment]));
  for (const column of plan.columns) {
    const text = await legibleIn(script.session, column.comment ?? '');
    if (!text || text === comments.get(column.name)) continue;
    await commentOnColumn(script, plan, column.name, text);
  }
}

export async function commentOnColumn(
  script: Script,
  plan: LoadPlan,
  name: string,
  text: string | null,
): Promise<void> {
  await script.run(`comment on column ${plan.table}.${quoteName(name)} is ${text === null ? 'null' : quoteText(text)}`);
}

/**
 * Where the new name is taken, by a column that was kept or is swapped, the re-read fills that column instead. The kept
 * column of a disabled field is renamed too, or nothing would know it for that field's.
 */
export function renamedColumns(plan: LoadPlan, table: TargetTable, last: LastLoad | null): Map<string, string> {
  const renamed = new Map<string, string>();
  if (!last || !sameIncarnation(last, plan.shape)) return renamed;
  const present = new Set(table.columns.map((column) => column.name));
  const formerNames = new Map(heldColumns(last).map(({ id, column }) => [id, column]));
  for (const { metadata, enabled, column: name } of plan.object.fields) {
    const before = metadata.id === undefined ? undefined : formerNames.get(metadata.id);
    if (before === undefined || present.has(name) || !present.has(before)) continue;
    if (enabled || !plan.columns.some((column) => column.name === before)) renamed.set(before, name);
  }
  return renamed;
}

/** Whether the catalog asks for another type, and the stored values fit it. */
async function takesAsked(script: Script, plan: LoadPlan, { name, type }: Column, current: string): Promise<boolean> {
  const asked = plan.columns.some((column) => column.name === name && column.override !== undefined);
  if (!asked || type === current) return false;
  return (await findCastError(script, plan.table, { name, type: current }, type, plan.timezone)) === undefined;
}
