/** Which of a source's lost fields and objects its metadata has to remember, because a population's filter names them. */
import { globMatches, parseName } from '../../common/name-pattern';
import { findField } from '../../sql/find-field';
import type { GoneField, GoneObject } from '../metadata/metadata';
import type { Catalog } from '../model/model';
import type { PopulationSettings } from '../model/workspace';
import { cachedFilter } from '../sources/filter-cache';

type Filters = Pick<PopulationSettings, 'globalFilter' | 'tableFilters'>;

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
  };
}

export function namesField({ globalFilter }: Filters, { name }: GoneField): boolean {
  return globalFilter.some((text) => cachedFilter(text).fields.some((it) => findField(it, [name]) !== undefined));
}

export function namesObject({ tableFilters }: Filters, { name }: GoneObject): boolean {
  const patterns = tableFilters.flatMap(({ tables }) => tables).flatMap((text) => parseName(text)?.slice(-1) ?? []);
  return patterns.some((pattern) => globMatches(pattern, name));
}
