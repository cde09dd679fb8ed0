/** A catalog file's YAML, reduced to what checks and edits need: text, shape and position. */
import type { Place } from '../diagnostics/diagnostic';

/** An alias is the very node of its anchor, so a place is always where the value is spelt out. */
export type TreeNode = ScalarNode | NullNode | ListNode | MapNode;

export interface ScalarNode extends Place {
  kind: 'scalar';
  /** Never converted: `007` stays `007`. */
  text: string;
  style: 'plain' | 'single' | 'double' | 'block';
  /** As written, with its quotes or its block header. */
  source: string;
  /** The rest of the line, where a comment ends a plain scalar. */
  trailer?: string;
}

export interface NullNode extends Place {
  kind: 'null';
  /** Nothing was written, as opposed to `null` or `~`. */
  blank: boolean;
}

export interface ListNode extends Place {
  kind: 'list';
  flow: boolean;
  items: TreeNode[];
}

export interface MapNode extends Place {
  kind: 'map';
  flow: boolean;
  /** In the file's order, repeated keys included. */
  entries: Entry[];
}

export interface Entry {
  key: ScalarNode;
  value: TreeNode;
  /** The alias that stands for the value, which is what an edit must replace. */
  alias?: Place;
  /** The `<<` that brought the entry in from another map. */
  mergedAt?: Place;
}

/** The keys that lead from a file's root to a node. */
export type Path = readonly string[];

export function entriesOf(node: TreeNode | undefined): Entry[] {
  return node?.kind === 'map' ? node.entries : [];
}

export function entryOf(node: TreeNode | undefined, key: string): Entry | undefined {
  return entriesOf(node).find((entry) => entry.key.text === key);
}

/** A lone value counts as a list of one. */
export function itemsOf(node: TreeNode | undefined): TreeNode[] {
  if (node === undefined || node.kind === 'null') return [];
  return node.kind === 'list' ? node.items : [node];
}

export function scalarsOf(node: TreeNode | undefined): ScalarNode[] {
  return itemsOf(node).filter((item) => item.kind === 'scalar');
}

/** The entries of the maps under a key, which several files may give. */
export function entriesUnder(entries: Entry[], name: string): Entry[] {
  return entries.filter(({ key }) => key.text === name).flatMap(({ value }) => entriesOf(value));
}

export function valueOf(entries: Entry[], name: string): TreeNode | undefined {
  return entries.findLast(({ key }) => key.text === name)?.value;
}

/** Where to mark an entry's value: on its key when the value is blank or may run over many lines. */
export function valuePlace({ key, value }: Entry): Place {
  const inline = value.kind === 'map' || value.kind === 'list' ? value.flow : value.end > value.start;
  return inline ? value : key;
}

export interface CatalogFile {
  /** The file's name within the catalog's folder. */
  name: string;
  text: string;
}
