/** Which of a source's lost fields and objects its metadata has to remember, because a population's filter or mask names them. */
import { globMatches, parseName } from '../../common/name-pattern';
import { findField } from '../../sql/find-field';
import type { GoneField, GoneObject } from '../metadata/metadata';
import type { Catalog } from '../model/model';
import type { PopulationSettings } from '../model/workspace';
import { cachedFilter } from '../sources/filter-cache';
import { maskNames } from './workspace-masks';

type Filters = Pick<PopulationSettings, 'globalFilter' | 'tableFilters' | 'masks'>;

/** Those of every workspace, template and batch step. */
export function filtersOf({ workspaces, templates, batches }: Catalog): Filters {
  const steps = [...batches.values()].flatMap((batch) => batch.steps);
  const all: Partial<Filters>[] = [
    ...[...workspaces.values()].map(({ settings }) => settings),
    ...templates.values(),
    ...steps.flatMap((step) => (step.kind === 'populate' ? step.request : [])),
  ];
  return {
    globalFilter: all.flatMap(({ globalFilter = [] }) => globalFilter),
    tableFilters: all.flatMap(({ tableFilters = [] }) => tableFilters),
    masks: new Map(all.flatMap(({ masks }) => [...(masks ?? [])])),
  };
}

export function namesField({ globalFilter, masks }: Filters, { name }: GoneField): boolean {
  if (maskNames(masks).some(({ field }) => globMatches(field, name))) return true;
  return globalFilter.some((text) => cachedFilter(text).fields.some((it) => findField(it, [name]) !== undefined));
}

export function namesObject({ tableFilters, masks }: Filters, { name }: GoneObject): boolean {
  if (maskNames(masks).some(({ table }) => globMatches(table.at(-1) ?? [], name))) return true;
  const patterns = tableFilters.flatMap(({ tables }) => tables).flatMap((text) => parseName(text)?.slice(-1) ?? []);
  return patterns.some((pattern) => globMatches(pattern, name));
}
