/** Values as YAML text that reads back the same. */
import { entriesOf, type Entry, type ScalarNode, type TreeNode } from '../../catalog/yaml/tree';
import type { SettingValue } from '../../protocol/edits';

const NOWHERE = { file: '', start: 0, end: 0 };
const PLAIN = /^[\p{L}\p{N}_$(/][^\p{C}\p{Zl}\p{Zp}]*$/u;
const MISREAD = /^null$|\s$|:$|:\s|\s#/i;

export function nodeOf(value: SettingValue): TreeNode {
  if (value === null) return { ...NOWHERE, kind: 'null', blank: false };
  if (typeof value !== 'object') return scalarOf(String(value));
  if (Array.isArray(value)) return listOf(value.map(nodeOf));
  return mapOf(Object.entries(value).map(([key, inner]) => [key, nodeOf(inner)]));
}

export function listOf(items: TreeNode[]): TreeNode {
  return { ...NOWHERE, kind: 'list', flow: true, items };
}

export function mapOf(pairs: Iterable<[string, TreeNode]>): TreeNode {
  const entries = [...pairs].map(([key, value]) => ({ key: scalarOf(key), value }));
  return { ...NOWHERE, kind: 'map', flow: false, entries };
}

export function pairsOf(node: TreeNode | undefined): Map<string, TreeNode> {
  return new Map(entriesOf(node).map(({ key, value }) => [key.text, value]));
}

function scalarOf(text: string): ScalarNode {
  return { ...NOWHERE, kind: 'scalar', text, style: 'plain', source: text };
}

function printText(text: string, inFlow: boolean): string {
  if (PLAIN.test(text) && !MISREAD.test(text) && !(inFlow && /[,[\]{}]/.test(text))) return text;
  if (text.includes('"') && !/['\p{C}\p{Zl}\p{Zp}]/u.test(text)) return `'${text}'`;
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff]/g, escape);
}

export function printInline(node: TreeNode, inFlow = true): string {
  switch (node.kind) {
    case 'null':
      return node.blank ? '' : 'null';
    case 'scalar':
      return printText(node.text, inFlow);
    case 'list':
      return `[${node.items.map((item) => printInline(item) || 'null').join(', ')}]`;
    case 'map':
      return node.entries.length === 0 ? '{}' : `{ ${printFlowEntries(node.entries)} }`;
  }
}

export function printFlowEntries(entries: Entry[]): string {
  return entries.map(({ key, value }) => `${printText(key.text, true)}: ${printInline(value)}`).join(', ');
}

export function printLines(entries: Entry[], indent: string, step: string): string[] {
  return entries.flatMap(({ key, value }) => {
    const head = `${indent}${printText(key.text, false)}:`;
    const inner = entriesOf(value);
    if (inner.length > 0) return [head, ...printLines(inner, indent + step, step)];
    if (value.kind === 'list' && value.items.some(({ kind }) => kind === 'map')) {
      return [head, ...printItems(value.items, indent + step)];
    }
    return [`${head} ${printInline(value, false)}`.trimEnd()];
  });
}

export function printItems(items: TreeNode[], indent: string): string[] {
  return items.map((item) => `${indent}- ${printInline(item, false) || 'null'}`);
}

export function isSame(a: TreeNode | undefined, b: TreeNode | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && printInline(a) === printInline(b));
}
