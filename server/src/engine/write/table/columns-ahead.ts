/**
 * `ALTER TABLE` locks readers out until its transaction ends. So a new column is committed by itself, empty, and the
 * load then begins again and takes it for one that it has added.
 */
import { quoteName } from '../../../sql/quote';
import { sameIncarnation } from '../../read/changes/staleness';
import { isMasked, type LoadPlan } from '../../read/plan';
import { incomingColumns } from '../../read/type-overrides';
import { heldColumns, holdings } from '../../state/held-columns';
import { replicasOf } from '../../state/replicas';
import { endColumnAfter, type LastLoad } from '../../state/tables';
import { asLastLoaded, UNFILLED_COMMENT } from '../../state/unfilled-columns';
import { addColumn, dropColumn } from '../../target/alter-table';
import { VALID_TO, type Column } from '../../target/columns';
import { inspectTable, type TargetTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { viewsUsing } from '../../target/views';
import { widen } from '../../target/widen';
import { defineCurrentView, ownCurrentView } from './current-view';
import { commentOnColumn, renamedColumns } from './structure';

/**
 * Adds the `incoming` columns that the table lacks, and answers whether it did, for the caller to commit. It leaves them
 * to a load that has to lock the table for another change too.
 */
export async function addColumnsAhead(
  script: Script,
  plan: LoadPlan,
  incoming: Column[],
  { table, last }: { table: TargetTable | undefined; last: LastLoad | null },
): Promise<boolean> {
  if (!table || last?.tableOid !== table.oid) return false;
  const types = new Map([...table.columns, ...(table.unfilled ?? [])].map(({ name, type }) => [name, type]));
  const missing = incoming.filter(({ name }) => !types.has(name));
  if (missing.length === 0) return false;
  const isMissing = (name: string): boolean => missing.some((column) => column.name === name);
  const changesMore =
    script.statements.length > 0 ||
    last.mergeStrategy !== plan.shape.mergeStrategy ||
    renamedColumns(plan, table, last).size > 0 ||
    incoming.some(({ name, type }) => types.has(name) && widen(types.get(name) ?? type, type) !== types.get(name));
  // Once it is back, nothing would show that somebody had dropped a loaded column.
  if (changesMore || heldColumns(last).some(({ column }) => isMissing(column))) return false;
  // A merge table that followed the empty column would seem to hold the field without its mask.
  const masked = plan.columns.some((column) => isMissing(column.name) && isMasked(plan, column));
  if (masked && (await replicasOf(script.session, plan.name)).length > 0) return false;

  for (const column of missing) {
    await addColumn(script, plan.table, column);
    await commentOnColumn(script, plan, column.name, UNFILLED_COMMENT);
  }
  if (endColumnAfter(last) === VALID_TO) await defineCurrentView(script, plan);
  return true;
}

/**
 * Drops the columns that a failed load added and this one would not. One that somebody has put to use stays, as theirs.
 * Answers with the table as its last load left it.
 */
export async function withdrawColumns(
  script: Script,
  plan: LoadPlan,
  found: TargetTable | undefined,
  last: LastLoad | null,
): Promise<TargetTable | undefined> {
  const table = asLastLoaded(found, last);
  if (!table?.unfilled || !last) return table;
  const held = holdings(plan.object, last, sameIncarnation(last, plan.shape)).map(({ field }) => field?.column);
  const wanted = (await incomingColumns(script, plan)).filter(({ name }) => !held.includes(name));
  const unwanted = table.unfilled.filter(
    ({ name, type }) => !wanted.some((it) => it.name === name && it.type === type),
  );
  if (unwanted.length === 0) return table;

  const view = endColumnAfter(last) === VALID_TO ? await ownCurrentView(script, plan.name) : undefined;
  for (const { name } of unwanted) {
    const drop = (): Promise<void> => dropColumn(script, plan.table, name);
    if (await isInUse(script, plan, name, view?.name)) await commentOnColumn(script, plan, name, null);
    else await (view ? defineCurrentView(script, plan, drop) : drop());
  }
  return asLastLoaded(await inspectTable(script.session, plan.name), last);
}

async function isInUse(script: Script, { table }: LoadPlan, column: string, ownView?: string): Promise<boolean> {
  if (await viewsUsing(script, { relation: table, column, except: ownView })) return true;
  if (ownView !== undefined && (await viewsUsing(script, { relation: ownView, column }))) return true;
  return script.any(`${table} where num_nonnulls(${quoteName(column)}) > 0`);
}
