import type { ObjectName } from '../../catalog/metadata';
import type { CatalogObject } from '../../catalog/model';

/**
 * For each enabled object of a source, the inheriting tables whose rows are read with it. A table that is not enabled
 * goes with its nearest enabled ancestor, and with only one where it has several, so that each row is read once.
 */
export function assignDescendants(objects: CatalogObject[]): Map<CatalogObject, ObjectName[]> {
  const id = ({ schema, name }: ObjectName): string => JSON.stringify([schema, name]);
  const byName = new Map(objects.map((object) => [id(object.metadata), object]));
  const parentsOf = (object: CatalogObject): CatalogObject[] =>
    (object.metadata.parents ?? []).flatMap((parent) => byName.get(id(parent)) ?? []);

  const assigned = new Map<CatalogObject, ObjectName[]>();
  for (const object of objects) {
    if (object.enabled) continue;
    let generation = parentsOf(object);
    while (generation.length > 0 && !generation.some((ancestor) => ancestor.enabled)) {
      generation = [...new Set(generation.flatMap(parentsOf))];
    }
    const reader = generation.find((ancestor) => ancestor.enabled);
    if (!reader) continue;
    const { schema, name } = object.metadata;
    assigned.set(reader, [...(assigned.get(reader) ?? []), { schema, name }]);
  }
  return assigned;
}
