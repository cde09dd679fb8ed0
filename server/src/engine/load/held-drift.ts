import { compareMetadata, describeDrift } from '../../catalog/drift';
import type { SourceMetadata } from '../../catalog/metadata';
import type { CatalogObject } from '../../catalog/model';
import { Failure } from '../../protocol/failure';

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
