import { entriesOf, type Entry, type MapNode, type TreeNode } from '../../catalog/yaml/tree';
import { detachAliases, type TextChange } from './detach-aliases';
import type { Draft } from './draft';
import { Layout } from './layout';
import { mapOf, printFlowEntries, printInline, printItems, printLines } from './print';

/** The edits that turn a file's text into its draft: in order, and neither overlapping nor touching. */
export function writeDraft(file: string, text: string, root: Draft): TextChange[] {
  if (!root.changed) return [];
  const writer = new Writer(file, new Layout(text));
  writer.root(root);
  const all = [...writer.edits, ...detachAliases(file, text, writer.touched)];
  const edits: TextChange[] = [];
  for (const edit of all.sort((a, b) => a.start - b.start || Number(a.end > a.start) - Number(b.end > b.start))) {
    const last = edits.at(-1);
    // An alias inside a stretch that is replaced goes with it.
    if (last && edit.start < last.end) continue;
    if (last?.end === edit.start) Object.assign(last, { end: edit.end, text: last.text + edit.text });
    else edits.push(edit);
  }
  return edits;
}

class Writer {
  readonly edits: TextChange[] = [];
  /** The written values that come out different. */
  readonly touched: TreeNode[] = [];

  constructor(
    private readonly file: string,
    private readonly layout: Layout,
  ) {}

  root(draft: Draft): void {
    const { written } = draft;
    if (written?.kind === 'map') return this.map(draft, written);
    if (written) this.edit(written.start, written.end, '');
    const { text } = this.layout;
    const documentEnd = /^\.\.\.(?!\S)/m.exec(text)?.index ?? text.length;
    this.insertLines(documentEnd, entriesOf(draft.value()), '');
  }

  private map(draft: Draft, map: MapNode): void {
    this.touched.push(map);
    const added: [string, TreeNode][] = [];
    const removed = new Set<Entry>();
    for (const [key, child] of draft.children) {
      if (!child.changed) continue;
      const { entry } = child;
      if (entry && !child.exists()) removed.add(entry);
      else if (entry && !entry.mergedAt) this.change(child, entry, map.flow);
      else added.push(...present(key, child));
    }
    removed.forEach((entry) => this.discard(entry));
    const entries = entriesOf(mapOf(added));
    if (map.flow) return this.flowMap(map, removed, entries, draft.borrows);
    const indent = /^ */.exec(this.layout.text.slice(this.layout.lineStart(map.start), map.start))?.[0] ?? '';
    removed.forEach((entry) => this.removeLines(entry, indent));
    if (entries.length > 0) this.insertLines(this.layout.nextLine(map.end), entries, indent);
  }

  private change(draft: Draft, entry: Entry, inFlow: boolean): void {
    if (draft.replaced || entry.value.kind !== 'map') {
      const value = draft.value();
      if (value && !this.changeItems(entry, value)) this.replace(entry, value, inFlow);
    } else if (entry.alias) {
      const own = [...draft.children].flatMap(([key, child]) => (child.changed ? present(key, child) : []));
      this.insert(entry.alias.start, '{ <<: ');
      this.insert(entry.alias.end, `, ${printFlowEntries(entriesOf(mapOf(own)))} }`);
    } else {
      this.map(draft, entry.value);
    }
  }

  /** Where a list has lost no item, writes the changed and new ones alone, so that the rest keep their layout. */
  private changeItems({ alias, value: old }: Entry, value: TreeNode): boolean {
    if (alias || old.kind !== 'list' || value.kind !== 'list' || old.items.length === 0) return false;
    if (value.items.length < old.items.length) return false;
    const changed = old.items.flatMap((item, index) => {
      const next = value.items[index];
      return next && next !== item ? { item, next } : [];
    });
    // The place of an alias is that of its anchor.
    const isSpeltHere = (item: TreeNode): boolean =>
      item.kind === 'map' && item.start > old.start && old.items.indexOf(item) === old.items.lastIndexOf(item);
    if (!changed.every(({ item }) => isSpeltHere(item))) return false;
    const { layout } = this;
    const added = value.items.slice(old.items.length);
    this.touched.push(old);
    for (const { item, next } of changed) this.replaceItem(item, next);
    if (added.length === 0) return true;
    if (old.flow) {
      const end = layout.lastTokenEnd(old.start, old.end - 1);
      const comma = layout.text.charAt(end - 1) === ',' ? '' : ',';
      this.insert(end, `${comma} ${added.map((item) => printInline(item)).join(', ')}`);
    } else {
      const offset = layout.nextLine(old.end);
      this.insert(offset, layout.lines(offset, printItems(added, layout.indentAt(old.start))));
    }
    return true;
  }

  private replaceItem(old: TreeNode, value: TreeNode): void {
    const { layout } = this;
    const end = layout.lastTokenEnd(old.start, old.end);
    const line = layout.lineStart(old.start);
    this.touched.push(old);
    for (const entry of entriesOf(old)) if (!entry.mergedAt) this.discard(entry);
    const indent = layout.indentAt(layout.skip(line, / */y));
    for (const comment of layout.comments(old.start, end)) this.insert(line, indent + comment + layout.eol);
    this.edit(old.start, end, printInline(value));
  }

  private replace(entry: Entry, value: TreeNode, inFlow: boolean): void {
    const { layout } = this;
    const { key, alias, value: old } = entry;
    const { start, end } = alias ?? old;
    const blank = !alias && old.kind === 'null' && old.blank;
    const block = !alias && (old.kind === 'scalar' ? old.style === 'block' : old.kind !== 'null' && !old.flow);
    const colon = layout.skip(key.end, /\s*:(?:[ \t]+[&!][^\s,}]+)*/y);
    const text = printInline(value, inFlow);
    this.discard(entry);
    if (blank && !inFlow && entriesOf(value).length > 0) {
      return this.insertLines(layout.nextLine(colon), entriesOf(value), layout.indentAt(key.start) + layout.step);
    }
    if (blank) return this.insert(colon, `${colon === key.end ? ':' : ''} ${text}`);
    const last = block ? layout.nextLine(end) : end;
    this.keepComments(key.start, layout.comments(block ? key.start : start, last));
    if (!block) return this.edit(start, end, text);
    this.edit(colon, last, ` ${text}${layout.lineStart(last) === last ? layout.eol : ''}`);
  }

  private flowMap(map: MapNode, removed: Set<Entry>, added: Entry[], borrows: boolean): void {
    const fresh = printFlowEntries(added);
    if (borrows) return fresh ? this.insert(map.start + 1, ` ${fresh},`) : undefined;
    const firstKept = map.entries.findIndex((entry) => !removed.has(entry));
    if (firstKept < 0) {
      this.cut(map.start + 1, map.end - 1);
      return fresh ? this.insert(map.end - 1, ` ${fresh} `) : undefined;
    }
    let previousEnd = map.start;
    for (const [index, entry] of map.entries.entries()) {
      const { end } = entry.alias ?? entry.value;
      if (index < firstKept) this.cut(entry.key.start, map.entries[index + 1]?.key.start ?? end);
      else if (removed.has(entry)) this.cut(previousEnd, end);
      previousEnd = end;
    }
    if (fresh) this.insert(previousEnd, `, ${fresh}`);
  }

  /** Takes a stretch out of a flow map, all but its comments. */
  private cut(start: number, end: number): void {
    const { layout } = this;
    const kept = layout.comments(start, end).map((comment) => ` ${comment}${layout.eol}${layout.indentAt(start)}`);
    this.edit(start, end, kept.join(''));
  }

  private removeLines({ key, alias, value }: Entry, indent: string): void {
    const { layout } = this;
    const end = layout.nextLine((alias ?? value).end);
    const kept = layout.comments(key.start, end).map((comment) => indent + comment + layout.eol);
    this.edit(layout.lineStart(key.start), end, kept.join(''));
  }

  private keepComments(keyStart: number, comments: string[]): void {
    for (const comment of comments) this.insert(keyStart, comment + this.layout.eol + this.layout.indentAt(keyStart));
  }

  private discard({ key, alias, value }: Entry): void {
    const touch = (node: TreeNode): void => {
      this.touched.push(node);
      if (node.kind === 'list') node.items.forEach(touch);
      for (const inner of entriesOf(node)) if (!inner.mergedAt) this.discard(inner);
    };
    this.touched.push(key);
    if (!alias) touch(value);
  }

  private insertLines(offset: number, entries: Entry[], indent: string): void {
    const { layout } = this;
    const lines = printLines(entries, indent, layout.step);
    // Where a last line with no newline is removed, the line before it has already ended.
    const before = offset === layout.text.length ? this.edits.findLast(({ end }) => end === offset) : undefined;
    const ended =
      before && (before.text ? before.text.endsWith(layout.eol) : layout.lineStart(before.start) === before.start);
    this.insert(offset, layout.lines(ended ? layout.lineStart(offset) : offset, lines));
  }

  private insert(offset: number, text: string): void {
    this.edit(offset, offset, text);
  }

  private edit(start: number, end: number, text: string): void {
    if (end > start || text) this.edits.push({ file: this.file, start, end, text });
  }
}

function present(key: string, draft: Draft): [string, TreeNode][] {
  const value = draft.value();
  return value ? [[key, value]] : [];
}
