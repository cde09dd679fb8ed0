import { isExactSelector, type Analysis } from '../../catalog';
import { compareMetadata, describeDrift, nameKey } from '../../catalog/drift';
import type { SourceMetadata } from '../../catalog/metadata';
import type { CatalogObject } from '../../catalog/model';
import { Failure } from '../../protocol/failure';
import type { LoadRequest } from '../../protocol/jobs';
import { objectsNamed } from '../selection';
import type { Survey } from '../survey';

/** Under `drift: hold`, an object loads only while its structure is the one that `extract` last accepted. */
export function refuseHeldDrift({ source, metadata }: CatalogObject, saved: SourceMetadata | undefined): void {
  if (source.drift !== 'hold' || !saved) return;
  const accepted = saved.objects.filter(({ schema, name }) => schema === metadata.schema && name === metadata.name);
  const drift = compareMetadata({ ...saved, objects: accepted }, { ...saved, objects: [metadata] });
  if (drift.length === 0) return;
  throw new Failure(
    `Its structure has drifted, and the source has "drift: hold". ${drift.map(describeDrift).join(' ')} ` +
      `Accept the change with "tidemark extract ${source.name}".`,
  );
}

/** What a glob took, by the saved metadata, that the source no longer has. An exact entry or selector fails. */
export function removedObjects(
  saved: Analysis,
  surveys: Map<string, Survey>,
  { selectors, group }: LoadRequest,
): CatalogObject[] {
  const selected = new Set(selectors.flatMap((it) => (isExactSelector(it) ? [] : objectsNamed(saved, it))));
  return [...surveys].flatMap(([source, { metadata }]) => {
    const present = new Set(metadata.objects.map(nameKey));
    return (saved.objects.get(source) ?? [])
      .filter((object) => object.enabled && !present.has(nameKey(object.metadata)))
      .filter(({ origins }) => origins.layers.every(({ kind }) => kind !== 'exact'))
      .filter((object) => selectors.length === 0 || selected.has(object))
      .filter(({ loadGroup }) => group === undefined || loadGroup === group);
  });
}
