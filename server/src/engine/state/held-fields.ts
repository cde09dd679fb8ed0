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

/**
 * A field that the object no longer has counts too, while a disabled field may be that one: one that is new since then,
 * or that has its name in another letter case.
 */
export function disabledAmong({ fields, excluded }: HeldFields, object: CatalogObject): string[] {
  const enabled = new Map(object.fields.map((field) => [targetName(field.metadata.name), field.enabled]));
  const accountedFor = new Set([...fields, ...excluded].map(targetName));
  const disabled = new Set([...enabled].flatMap(([name, isEnabled]) => (isEnabled ? [] : name.toLowerCase())));
  const hasSuccessor = [...enabled].some(([name, isEnabled]) => !isEnabled && !accountedFor.has(name));
  const mayBeDisabled = (name: string): boolean => hasSuccessor || disabled.has(name.toLowerCase());
  return fields.filter((name) => !(enabled.get(targetName(name)) ?? !mayBeDisabled(targetName(name))));
}
