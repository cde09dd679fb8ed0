import { describeDrift, driftOf } from '../../catalog/metadata/drift';
import type { Drift, SourceMetadata } from '../../catalog/metadata/metadata';
import type { CatalogObject } from '../../catalog/model/model';
import type { DriftMark } from '../../protocol/catalogs';

export function sourceDrift(metadata: SourceMetadata | undefined): DriftMark | undefined {
  return markOf(metadata?.drift ?? [], {});
}

export function objectDrift(metadata: SourceMetadata | undefined, object: CatalogObject): DriftMark | undefined {
  return markOf(driftOf(metadata, object.metadata), { 'object-added': 'new', 'object-renamed': 'renamed' });
}

export function fieldDrift(
  metadata: SourceMetadata | undefined,
  object: CatalogObject,
  field: string,
): DriftMark | undefined {
  const own = driftOf(metadata, object.metadata).filter((drift) => 'field' in drift && drift.field === field);
  return markOf(own, { 'field-added': 'new', 'field-renamed': 'renamed', 'field-retyped': 'retyped' });
}

function markOf(drifts: Drift[], words: Partial<Record<Drift['kind'], string>>): DriftMark | undefined {
  const [first] = drifts;
  return first && { word: words[first.kind] ?? 'changed', changes: drifts.map(describeDrift) };
}
