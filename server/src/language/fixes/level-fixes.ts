import { OBJECT_KEYS } from '../../catalog/schema/schema';
import { readValue } from '../../catalog/schema/values';
import { locksAgainst } from '../../catalog/sources/levels';
import type { CatalogChange } from '../../protocol/edits';
import type { FixContext, Proposal } from './fix';

/** Neither fix is preferred: an unlock can't be undone once a run has used it, and a promotion copies data. */
export function unlock({ catalog, marked }: FixContext): Proposal[] {
  const level = readValue(OBJECT_KEYS.level, marked?.node);
  if (!level) return [];
  const locks = locksAgainst(catalog.levels, level);
  const changes = locks.map((lock): CatalogChange => ({
    kind: 'key',
    path: ['settings', 'levels', lock],
    value: false,
  }));
  return [{ title: `Unlock: set ${locks.join(' and ')} to false`, changes }];
}

export function takeAllowedLevel({ catalog: { levels }, marked }: FixContext): Proposal[] {
  if (!marked) return [];
  const { file, start, end } = marked.node;
  const text = levels.lockToManaged ? 'managed' : levels.default;
  if (marked.node.style === 'block') {
    return [{ title: `Change to ${text}`, changes: [{ kind: 'key', path: marked.path, value: text }] }];
  }
  return [{ title: `Change to ${text}`, edits: [{ file, start, end, text }] }];
}
