import type { Place } from '../../catalog/diagnostics/diagnostic';
import { entriesOf, scalarsOf, type Entry, type ScalarNode, type TreeNode } from '../../catalog/yaml/tree';

/** The scalar that a diagnostic starts in, with its surroundings. */
export interface Marked {
  node: ScalarNode;
  entry: Entry;
  /** The entries of the map that it is in, its own included. */
  siblings: Entry[];
  path: string[];
  /** Whether it is inside brackets, where a comma ends a plain scalar. */
  flow: boolean;
}

export function markedNode(map: TreeNode | undefined, place: Place, parent: string[] = []): Marked | undefined {
  const holds = ({ start, end }: Place): boolean => start <= place.start && place.start < end;
  const siblings = entriesOf(map);
  for (const entry of siblings) {
    const { key, value } = entry;
    if (!holds(key) && !holds(value)) continue;
    const path = [...parent, key.text];
    const node = [key, ...scalarsOf(value)].find(holds);
    if (!node) return markedNode(value.kind === 'list' ? value.items.find(holds) : value, place, path);
    const flow = (map?.kind === 'map' && map.flow) || (node !== key && value.kind === 'list' && value.flow);
    return { node, entry, siblings, path, flow };
  }
  return undefined;
}
