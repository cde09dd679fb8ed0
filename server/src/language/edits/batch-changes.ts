import type { Catalog } from '../../catalog/model/model';
import { nestedValue } from '../../catalog/schema/values';
import { entriesOf, entriesUnder, itemsOf, scalarsOf, valueOf, type TreeNode } from '../../catalog/yaml/tree';
import type { CatalogChange, SettingValue } from '../../protocol/edits';
import { Failure } from '../../protocol/failure';
import type { PopulateRequest, WorkspaceRequests } from '../../protocol/workspaces';

type Settings = Record<string, SettingValue>;

/** Updates the batch's step for the workspace, or adds one as its last. The batch is created where there is none. */
export function batchChanges(
  catalog: Catalog,
  { batch, step, schedule, keepOptions }: WorkspaceRequests['createBatch'],
): CatalogChange[] {
  const { workspaces } = catalog;
  if (!workspaces.has(step.workspace)) {
    const known = [...workspaces.keys()].join(', ') || 'none';
    throw new Failure(`There is no workspace "${step.workspace}". Add it under "workspaces" (defined: ${known}).`);
  }
  const path = ['batches', batch];
  const steps = [...path, 'steps'];
  const old = existingStep(catalog, batch, step.workspace);
  const change: CatalogChange = old
    ? { kind: 'item', path: steps, index: old.index, value: updated(old.node, step, keepOptions) }
    : { kind: 'append', path: steps, value: stepOf(step) };
  return schedule === undefined ? [change] : [{ kind: 'key', path: [...path, 'schedule'], value: schedule }, change];
}

function existingStep(
  { documents }: Catalog,
  batch: string,
  workspace: string,
): { index: number; node: TreeNode } | undefined {
  const roots = [...documents.values()].flatMap(({ root }) => entriesOf(root));
  const [found, ...others] = itemsOf(valueOf(entriesUnder(entriesUnder(roots, 'batches'), batch), 'steps'))
    .map((node, index) => ({ node, index }))
    .filter(({ node }) => scalarsOf(valueOf(entriesOf(node), 'populate'))[0]?.text === workspace);
  if (others.length === 0) return found;
  throw new Failure(
    `The batch "${batch}" populates ${workspace} in ${others.length + 1} steps, so it is not clear which to update. ` +
      'Change it in the catalog file, or choose another name.',
  );
}

function updated(node: TreeNode, step: PopulateRequest, keepOptions = false): Settings {
  const old = nestedValue(node) as Settings & { parameters?: Settings };
  if (!keepOptions) return given({ ...stepOf(step), continueOnError: old.continueOnError });
  return given({ ...old, ...stepOf(step), parameters: unlessEmpty({ ...old.parameters, ...step.parameters }) });
}

function stepOf(step: PopulateRequest): Settings {
  const { workspace, parameters = {}, globalFilter, tableFilters } = step;
  const additional = given({
    write_mode: step.writeMode,
    fetch_size: step.fetchSize?.toString(),
    batch_commit_size: step.batchCommitSize?.toString(),
    rejection_threshold: step.rejectionThreshold?.toString(),
  });
  return given({
    populate: workspace,
    parameters: unlessEmpty(parameters),
    // An empty list stays: it takes the configured filters away.
    globalFilter: globalFilter?.length === 1 ? globalFilter[0] : globalFilter,
    tableFilters: tableFilters?.map(({ filter, tables, percent, limit }) =>
      given({ filter, tables, percent: percent?.toString(), limit: limit?.toString() }),
    ),
    structureOnly: step.structureOnly || undefined,
    yes: step.yes || undefined,
    additionalParameters: unlessEmpty(additional),
  });
}

function given(settings: Record<string, SettingValue | undefined>): Settings {
  return Object.fromEntries(Object.entries(settings).flatMap(([key, it]) => (it === undefined ? [] : [[key, it]])));
}

function unlessEmpty(map: Settings): SettingValue | undefined {
  return Object.keys(map).length > 0 ? map : undefined;
}
