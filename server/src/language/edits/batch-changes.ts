import type { Catalog } from '../../catalog/model';
import type { CatalogChange, SettingValue } from '../../protocol/edits';
import { Failure } from '../../protocol/failure';
import type { PopulateRequest, WorkspaceRequests } from '../../protocol/workspaces';

/** Adds a population as the last step of a batch, which is created where there is none. */
export function batchChanges(
  { workspaces }: Catalog,
  { batch, step, schedule }: WorkspaceRequests['createBatch'],
): CatalogChange[] {
  if (!workspaces.has(step.workspace)) {
    const known = [...workspaces.keys()].join(', ') || 'none';
    throw new Failure(`There is no workspace "${step.workspace}". Add it under "workspaces" (defined: ${known}).`);
  }
  if (step.structureOnly || step.dryRun) {
    throw new Failure("A batch's step always copies rows. Leave out --structure-only and --dry-run.");
  }
  const path = ['batches', batch];
  const append: CatalogChange = { kind: 'append', path: [...path, 'steps'], value: stepOf(step) };
  return schedule === undefined ? [append] : [{ kind: 'key', path: [...path, 'schedule'], value: schedule }, append];
}

function stepOf(step: PopulateRequest): SettingValue {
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
    tableFilters: tableFilters?.map(({ filter, tables }) => ({ filter, tables })),
    yes: step.yes || undefined,
    additionalParameters: unlessEmpty(additional),
  });
}

function given(settings: Record<string, SettingValue | undefined>): Record<string, SettingValue> {
  return Object.fromEntries(Object.entries(settings).flatMap(([key, it]) => (it === undefined ? [] : [[key, it]])));
}

function unlessEmpty(map: Record<string, SettingValue>): SettingValue | undefined {
  return Object.keys(map).length > 0 ? map : undefined;
}
