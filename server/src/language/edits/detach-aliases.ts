import { isAlias, parseDocument, visit } from 'yaml';
import type { Place } from '../../catalog/diagnostics/diagnostic';
import type { TreeNode } from '../../catalog/yaml/tree';
import { printInline } from './print';

export type TextChange = Place & { text: string };

/** Spells out each alias of a value that is about to change, so that whatever uses the alias stays as it is. */
export function detachAliases(file: string, text: string, touched: TreeNode[]): TextChange[] {
  if (!/(?:^|[\s,[{])&\S/.test(text)) return [];
  const byPlace = new Map(touched.map((node) => [`${node.start}:${node.end}`, node]));
  const anchors = new Map<string, TreeNode | undefined>();
  const edits: TextChange[] = [];
  // The catalog's tree has no place for the aliases in lists and after `<<`.
  visit(parseDocument(text.replace(/\r(?!\n)/g, '\n'), { schema: 'failsafe', uniqueKeys: false }), {
    Node(_key, node) {
      const [start = 0, end = 0] = node.range ?? [];
      const old = isAlias(node) ? anchors.get(node.source) : undefined;
      if (old) edits.push({ file, start, end, text: printInline(old) });
      if (!isAlias(node) && node.anchor) anchors.set(node.anchor, byPlace.get(`${start}:${end}`));
    },
  });
  return edits;
}
