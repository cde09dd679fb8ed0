import { compareMetadata, describeDrift, nameKey } from '../../catalog/metadata/drift';
import type { SourceMetadata } from '../../catalog/metadata/metadata';
import type { Analysis, CatalogObject } from '../../catalog/model/model';
import { isExactSelector } from '../../catalog/sources/selectors';
import { Failure } from '../../protocol/failure';
import type { LoadRequest } from '../../protocol/jobs';
import { objectsNamed } from '../runtime/selection';
import type { SchemaSnapshot } from './schema-snapshot';

/** Under `drift: hold`, an object loads only while its structure is the one that `extract` last accepted. */
export function refuseHeldDrift({ source, metadata }: CatalogObject, saved: SourceMetadata | undefined): void {
  if (source.drift !== 'hold' || !saved) return;
  const accepted = saved.objects.filter(({ schema, name }) => schema === metadata.schema && name === metadata.name);
  const drift = compareMetadata({ ...saved, objects: accepted }, { ...saved, objects: [metadata] });
  if (drift.length === 0) return;
  throw new Failure(
    `Its structure has drifted, and the source has "drift: hold". ${drift.map(describeDrift).join(' ')} An extraction accepts the change.`,
    { detail: { code: 'extract-needed', source: source.name } },
  );
}

/** What a glob took, by the saved metadata, that the source no longer has. An exact entry or selector fails. */
export function removedObjects(
  saved: Analysis,
  snapshots: Map<string, SchemaSnapshot>,
  { selectors, group }: LoadRequest,
): CatalogObject[] {
  const selected = new Set(selectors.flatMap((it) => (isExactSelector(it) ? [] : objectsNamed(saved, it))));
  return [...snapshots].flatMap(([source, { metadata }]) => {
    const present = new Set(metadata.objects.map(nameKey));
    return (saved.objects.get(source) ?? [])
      .filter((object) => object.enabled && !present.has(nameKey(object.metadata)))
      .filter(({ origins }) => origins.layers.every(({ kind }) => kind !== 'exact'))
      .filter((object) => selectors.length === 0 || selected.has(object))
      .filter(({ loadGroup }) => group === undefined || loadGroup === group);
  });
}
