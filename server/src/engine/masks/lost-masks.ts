/** Only the catalog can take a mask off stored values. A change in the source can't, whatever the metadata file knows. */
import { nameKey, showName } from '../../catalog/metadata/drift';
import { hides, type FieldPlace } from '../../catalog/model/masks';
import type { CatalogObject } from '../../catalog/model/model';
import { Failure } from '../../protocol/failure';
import type { TracedMasks } from './stored-masks';

/** `stored` goes by the columns' present names. Of two `peers` with one name, the first counts. */
export function refuseLostMasks(object: CatalogObject, stored: TracedMasks = {}, peers: CatalogObject[] = []): void {
  const before = new Map(Object.entries(stored));
  for (const { enabled, mask, metadata, column } of object.fields) {
    const from = before.get(column)?.from;
    if (!enabled || mask || !from) continue;
    if (isTakenOut(from, [object, ...peers.filter(({ source }) => source.name === object.source.name)])) continue;
    throw new Failure(
      `"${metadata.name}" of ${object.name} had the mask of ${showName(from.object)}.${from.field}, which no longer reaches it, as after a dropped ` +
        'foreign key or a rename. So that no real value is stored, give the field a mask, with "none" if it needs none, ' +
        `or declare its key under the source's "references".`,
    );
  }
}

/** A field that has gone says nothing of its mask, and neither does a mask that is misspelt. */
function isTakenOut(from: FieldPlace, objects: CatalogObject[]): boolean {
  const owner = objects.find(({ metadata }) => nameKey(metadata) === nameKey(from.object));
  const field = owner?.fields.find(({ metadata }) => metadata.name === from.field);
  if (!field) return false;
  return field.mask ? !hides(field.mask) : !field.origins?.has('mask');
}
