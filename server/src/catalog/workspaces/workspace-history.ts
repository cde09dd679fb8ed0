/** Which of a source's lost fields, objects and keys its metadata has to remember, because a population's filter or mask names them. */
import { globMatches, parseName } from '../../common/name-pattern';
import { findField } from '../../sql/find-field';
import type { GoneField, GoneKey, GoneObject } from '../metadata/metadata';
import { hides } from '../model/masks';
import type { Catalog, CatalogField, CatalogObject } from '../model/model';
import type { PopulationSettings } from '../model/workspace';
import { cachedFilter } from '../sources/filter-cache';
import { keysWithMasks, spreadMasks } from '../sources/spread-masks';
import { hidingNames, maskNames } from './workspace-masks';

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

/** Those that a mask of the source passes through, or that of any workspace may. */
export function keysMasksNeed(
  { workspaces, templates }: Catalog,
  objects: CatalogObject[],
  keys: GoneKey[],
): GoneKey[] {
  const all = [...[...workspaces.values()].map(({ settings }) => settings), ...templates.values()];
  const names = all.flatMap(({ masks }) => (masks ? hidingNames(masks) : []));
  const marked = objects.map((object) => {
    const own = names.filter(({ table }) =>
      [object.table, object.metadata.name].some((name) => globMatches(table.at(-1) ?? [], name)),
    );
    const mark = (field: CatalogField): CatalogField => {
      const name = own.find((it) => globMatches(it.field, field.metadata.name));
      return name && !hides(field.mask) ? { ...field, mask: { kind: 'blank', origin: name.text } } : field;
    };
    return { ...object, fields: object.fields.map(mark) };
  });
  return keysWithMasks(spreadMasks(marked), keys);
}

export function namesObject({ tableFilters, masks }: Filters, { name }: GoneObject): boolean {
  if (maskNames(masks).some(({ table }) => globMatches(table.at(-1) ?? [], name))) return true;
  const patterns = tableFilters.flatMap(({ tables }) => tables).flatMap((text) => parseName(text)?.slice(-1) ?? []);
  return patterns.some((pattern) => globMatches(pattern, name));
}
