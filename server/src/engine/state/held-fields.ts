/** What was stored under an earlier catalog can hold a field that is disabled by now, perhaps under another name. */
import { targetName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';

/** The fields that a profile, a sample, a reject or a table has values of, and those that were disabled at the time. */
export interface HeldFields {
  fields: string[];
  excluded: string[];
}

/** For what does not say which fields it holds. */
export function heldAtMost(object: CatalogObject): HeldFields {
  return { fields: object.fields.map(({ metadata }) => metadata.name), excluded: [] };
}

/** A field that the object no longer has counts too, while a disabled field that is new since then may be that one. */
export function disabledAmong({ fields, excluded }: HeldFields, object: CatalogObject): string[] {
  const enabled = new Map(object.fields.map((field) => [targetName(field.metadata.name), field.enabled]));
  const accountedFor = new Set([...fields, ...excluded].map(targetName));
  const hasSuccessor = [...enabled].some(([name, isEnabled]) => !isEnabled && !accountedFor.has(name));
  return fields.filter((name) => !(enabled.get(targetName(name)) ?? !hasSuccessor));
}
