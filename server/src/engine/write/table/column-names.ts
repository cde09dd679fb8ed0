/**
 * Gives a table's columns the names that the catalog now has for their fields, and respells the state to match. The
 * rest of the load then finds nothing changed, so it reads no row again.
 */
import { respellings } from '../../../catalog/metadata/names';
import { freeColumn, sourceColumn } from '../../../catalog/model/target-names';
import { Failure } from '../../../protocol/failure';
import { sameIncarnation } from '../../read/changes/staleness';
import { targetSignature } from '../../read/changes/transactions';
import type { LoadPlan } from '../../read/plan';
import { renameInCleanedRows } from '../../state/cleaned-rows';
import { heldColumns, holdings, type Holding } from '../../state/held-columns';
import { replicasOf } from '../../state/replicas';
import { endColumnAfter, writeTableState, type HeldColumn, type LastLoad, type TableState } from '../../state/tables';
import { asLastLoaded } from '../../state/unfilled-columns';
import { renameColumns } from '../../target/alter-table';
import { VALID_TO } from '../../target/columns';
import { inspectTable, type TargetTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import { ownCurrentView } from './current-view';
import { renamedColumns } from './structure';

export interface Named {
  state: TableState;
  table: TargetTable | undefined;
  warnings: string[];
}

export async function followColumnNames(
  script: Script,
  plan: LoadPlan,
  found: TableState,
  table: TargetTable | undefined,
): Promise<Named> {
  const { lastLoad } = found;
  if (!lastLoad || table?.isTable === false) return { state: found, table, warnings: [] };
  const present = new Set(table?.columns.map(({ name }) => name));
  const all = holdings(plan.object, lastLoad, sameIncarnation(lastLoad, plan.shape));
  const { names, handedOver } = planNames(plan, lastLoad, all, present);
  const last = respell(
    plan,
    lastLoad,
    [...all.filter((it) => !handedOver.has(it.held)), ...handedOver.values()],
    names,
  );
  if (handedOver.size > 0) last.postponed = [...last.postponed, 'a column now has another field'];
  const state = { ...found, lastLoad: last };
  if (names.size === 0) return { state, table, warnings: [] };

  const renames = new Map([...names].filter(([from]) => present.has(from)));
  if (renames.size > 0) last.mirror = await renameInTarget(script, plan, renames, last);
  await renameInCleanedRows(script, plan.name, names);
  // A load that is then skipped commits too.
  await writeTableState(script.session, plan.name, state);
  const warnings = [...renames].map(([from, to]) => `Column "${from}" was renamed to "${to}".`);
  return { state, table: asLastLoaded(await inspectTable(script.session, plan.name), last), warnings };
}

/** `names` goes from old to new. A field that the source renamed outright keeps its column until the table is altered. */
function planNames(
  plan: LoadPlan,
  last: LastLoad,
  all: Holding[],
  present: Set<string>,
): { names: Map<string, string>; handedOver: Map<HeldColumn, Holding> } {
  const { fields } = plan.object;
  const [names, handedOver] = [new Map<string, string>(), new Map<HeldColumn, Holding>()];
  const wanted = new Map(fields.map((field) => [field.column, field]));
  const own = new Map(all.map((holding) => [holding.field, holding]));
  const known = new Set(all.map(({ held }) => held.column));
  const taken = new Set([...present, ...known, ...wanted.keys()]);
  for (const { held, field, by } of all) {
    const claimant = wanted.get(held.column);
    if (field && by !== 'id') {
      if (field.column !== held.column) names.set(held.column, field.column);
    } else if (claimant && claimant !== field) {
      const wasLoaded = last.columns.some(({ name }) => name === held.column);
      // So `as` can keep a column going whose field has a new name in a source that gives no ids.
      if (!field && wasLoaded && claimant.enabled && !own.has(claimant))
        handedOver.set(held, { held, field: claimant });
      else {
        const aside = freeColumn(held.column, taken);
        names.set(held.column, aside);
        taken.add(aside);
      }
    }
  }
  for (const field of fields.filter(({ column }) => present.has(column) && !known.has(column))) {
    const holding = own.get(field);
    const isChosen = field.enabled && field.column !== sourceColumn(field.metadata.name);
    if (holding ? holding.by === 'id' || !present.has(holding.held.column) : !isChosen) continue;
    throw new Failure(
      `The field "${field.metadata.name}" can't have the column "${field.column}", as ${plan.table} has another of ` +
        'that name. Rename or drop that column, or give the field another name with "as". Nothing was changed.',
    );
  }
  return { names, handedOver };
}

function respell(plan: LoadPlan, last: LastLoad, all: Holding[], names: Map<string, string>): LastLoad {
  const now = (name: string): string => names.get(name) ?? name;
  const spelt = respellings(
    last.excluded,
    plan.object.fields.map(({ metadata }) => metadata.name),
  );
  return {
    ...last,
    held: all.map(({ held, field }) => {
      const [name, hashedAs] = [field?.metadata.name ?? held.field, held.hashedAs ?? held.field];
      return { column: now(held.column), field: name, id: held.id, hashedAs: hashedAs === name ? undefined : hashedAs };
    }),
    columns: last.columns.map((column) => ({ ...column, name: now(column.name) })),
    excluded: last.excluded.map((name) => spelt.get(name) ?? name),
    key: last.key.map(now),
    watermark: last.watermark && { ...last.watermark, field: now(last.watermark.field) },
    masks: last.masks && Object.fromEntries(Object.entries(last.masks).map(([name, mask]) => [now(name), mask])),
  };
}

/** Answers with the mirror's state, whose signature covers the columns' names. */
async function renameInTarget(
  script: Script,
  plan: LoadPlan,
  renames: Map<string, string>,
  last: LastLoad,
): Promise<LastLoad['mirror']> {
  const { mirror } = last;
  await refuseReusedNames(script, plan, renames);
  const wasIntact = mirror !== undefined && mirror.target.signature === (await targetSignature(script, plan.table));
  await renameColumns(script, plan.table, renames);
  const view = endColumnAfter(last) === VALID_TO && (await ownCurrentView(script, plan.name));
  if (view) await renameColumns(script, view.name, new Map([...renames].filter(([it]) => view.columns.includes(it))));
  const signature = wasIntact && (await targetSignature(script, plan.table));
  return mirror && signature ? { ...mirror, target: { ...mirror.target, signature } } : mirror;
}

/** A replication knows staging's columns by name first, and so would mix two of them up. */
async function refuseReusedNames(script: Script, plan: LoadPlan, renames: Map<string, string>): Promise<void> {
  const wanted = new Set(plan.columns.map(({ name }) => name));
  for (const { name, columns } of await replicasOf(script.session, plan.name)) {
    const reused = columns.find((it) => [...renames.values()].includes(it) || (renames.has(it) && wanted.has(it)));
    if (reused === undefined) continue;
    throw new Failure(
      `The name "${reused}" can't pass to another column of ${plan.table} while ${name} knows a column by it. ` +
        'Give that column a new name first, and load and merge. Nothing was changed.',
    );
  }
}

/** What to remember once the load is done. `table` and `last` are as `followColumnNames` left them. */
export function heldAfter(plan: LoadPlan, table: TargetTable | undefined, last: LastLoad | null): HeldColumn[] {
  const loaded = plan.columns.map(({ name, field, hashedAs }) => ({
    column: name,
    field: field.name,
    id: field.id,
    hashedAs,
  }));
  if (!table || !last) return loaded;
  const renamed = renamedColumns(plan, table, last);
  const [present, filled] = [table.columns, plan.columns].map((columns) => new Set(columns.map(({ name }) => name)));
  const fields = new Map(plan.object.fields.map(({ metadata }) => [metadata.name, metadata]));
  const kept = heldColumns(last)
    .filter(({ column }) => present?.has(column))
    .map((held) => ({ ...held, column: renamed.get(held.column) ?? held.column, id: fields.get(held.field)?.id }))
    .filter(({ column }) => !filled?.has(column));
  return [...loaded, ...kept];
}
