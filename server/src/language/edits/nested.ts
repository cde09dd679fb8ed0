import { itemsOf, type TreeNode } from '../../catalog/yaml/tree';
import type { EntryPath } from '../../protocol/edits';
import { listOf, mapOf, pairsOf } from './print';

/**
 * The node with what is at `path` replaced; all else in it is the same node as before, and so keeps its layout. A list
 * or map that this empties goes too, since `[]` can mean "all" or "none that is inherited".
 */
export function replaced(
  node: TreeNode | undefined,
  [key, ...rest]: EntryPath,
  replace: (old: TreeNode | undefined) => TreeNode | undefined,
): TreeNode | undefined {
  if (key === undefined) return replace(node);
  if (typeof key === 'number') {
    const old = itemsOf(node);
    const item = replaced(old[key], rest, replace);
    const items = old.toSpliced(key, 1, ...(item ? [item] : []));
    return items.length > 0 ? listOf(items) : undefined;
  }
  const pairs = pairsOf(node);
  const value = replaced(pairs.get(key), rest, replace);
  if (value) pairs.set(key, value);
  else pairs.delete(key);
  return pairs.size > 0 ? mapOf(pairs) : undefined;
}

/** The list with one item ahead of the one that was before it. */
export function raised(list: TreeNode | undefined, index: number): TreeNode {
  const items = itemsOf(list);
  return listOf(index > 0 ? items.toSpliced(index - 1, 2, ...items.slice(index - 1, index + 1).reverse()) : items);
}
