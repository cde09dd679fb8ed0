import type { ObjectName } from '../../db/common/metadata';
import { nameKey } from './drift';
import type { Drift, GoneObject, SourceMetadata } from './metadata';

/** The objects that may be in the source under another name: by `drift`, and by what `saved` remembers. */
export function goneObjectsSince(saved: SourceMetadata, drift: Drift[]): GoneObject[] {
  const added = drift.flatMap(({ kind, object }) => (kind === 'object-added' ? object : []));
  const lost = drift.flatMap((change): GoneObject | [] => {
    if (change.kind === 'object-renamed') return { ...change.from, successors: [change.object] };
    return change.kind === 'object-removed' ? { ...change.object, successors: added } : [];
  });
  const heirs = new Map(lost.map((object) => [nameKey(object), object.successors]));
  const follow = (object: ObjectName): ObjectName[] => heirs.get(nameKey(object)) ?? [object];
  const carried = (saved.goneObjects ?? []).map((object) => ({
    ...object,
    successors: [...new Set(object.successors.flatMap(follow))],
  }));
  return [...carried.filter((object) => !heirs.has(nameKey(object))), ...lost].filter(
    ({ successors }) => successors.length > 0,
  );
}
