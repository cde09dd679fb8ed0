import { groupBy } from '../../common/group-by';
import type { ObjectName } from '../../db/common/metadata';

/** PostgreSQL silently cuts a longer name. */
export const MAX_NAME_BYTES = 63;

/** The name as PostgreSQL stores it. */
export function targetName(name: string): string {
  return cutName(name, MAX_NAME_BYTES);
}

/** As many whole characters as fit in `bytes` of UTF-8. */
export function cutName(name: string, bytes: number): string {
  if (Buffer.byteLength(name) <= bytes) return name;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(bytes));
  return name.slice(0, read);
}

/** The selector that names just this object. */
export function displayName(source: string, object: ObjectName): string {
  return `${namePart(source)}.${entryName(object)}`;
}

/** The key under `objects` that names just this object. */
export function entryName({ schema, name }: ObjectName): string {
  return schema === undefined ? namePart(name) : `${namePart(schema)}.${namePart(name)}`;
}

function namePart(part: string): string {
  return /^$|[.*"]/.test(part) ? `"${part.replaceAll('"', '""')}"` : part;
}

/** The view of a history table's current rows. */
export function currentViewName(table: string): string {
  return `${cutName(table, MAX_NAME_BYTES - '_current'.length)}_current`;
}

/** From the old spelling to the new, for the names that have changed only in letter case and can mean no other. */
export function respellings(before: string[], now: string[]): Map<string, string> {
  const only = (names: string[], others: Set<string>): Map<string, string[]> =>
    groupBy(
      names.filter((name) => !others.has(name)),
      (name) => name.toLowerCase(),
    );
  const fresh = only(now, new Set(before));
  const found = new Map<string, string>();
  for (const [folded, [old, ...alike]] of only(before, new Set(now))) {
    const [name, ...others] = fresh.get(folded) ?? [];
    if (old !== undefined && name !== undefined && alike.length + others.length === 0) found.set(old, name);
  }
  return found;
}
