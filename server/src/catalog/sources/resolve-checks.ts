import { describeCheck, type Check } from '../model/operations';
import type { Layer } from '../model/origins';
import { CHECK_KEYS } from '../schema/check-schema';
import { readValue } from '../schema/values';
import { entriesOf, entryOf, itemsOf, scalarsOf, valueOf, type TreeNode } from '../yaml/tree';

const NONE: Check[] = [];

/** A layer adds its checks to those before it, so that none is lost unseen. It replaces only the same one, or `minRows`. */
export function resolveChecks(layers: Layer[]): Check[] {
  const lists = layers.flatMap((layer) => entryOf(layer.value, 'checks')?.value ?? []);
  if (lists.length === 0) return NONE;
  const checks = new Map<string, Check>();
  for (const list of lists) {
    const dropsAll = list.kind === 'null' ? !list.blank : itemsOf(list).length === 0;
    if (dropsAll) checks.clear();
    const own = itemsOf(list).flatMap(readCheck);
    const identities = new Set(own.map(identityOf));
    for (const [key, check] of checks) if (identities.has(identityOf(check))) checks.delete(key);
    for (const check of own) checks.set(`${check.severity} ${describeCheck(check)}`, check);
  }
  return [...checks.values()];
}

function identityOf(check: Check): string {
  return check.kind === 'minRows' ? check.kind : describeCheck(check);
}

function readCheck(item: TreeNode): Check[] {
  const entries = entriesOf(item);
  const severity = readValue(CHECK_KEYS.severity, valueOf(entries, 'severity')) ?? 'error';
  return entries.flatMap(({ key: { text: kind }, value }): Check | [] => {
    if (kind === 'condition') return value.kind === 'scalar' ? { kind, severity, condition: value } : [];
    if (kind === 'notNull' || kind === 'unique') {
      const fields = scalarsOf(value);
      return fields.length > 0 ? { kind, severity, fields } : [];
    }
    const rows = kind === 'minRows' ? readValue(CHECK_KEYS.minRows, value) : undefined;
    return rows === undefined ? [] : { kind: 'minRows', severity, rows };
  });
}
