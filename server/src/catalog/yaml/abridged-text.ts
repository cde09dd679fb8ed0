import type { Place } from '../diagnostics/diagnostic';
import type { TextChange } from './text-change';
import type { Entry, TreeNode } from './tree';

/** Neighbouring entries of a block map, which an edit left alone. */
interface Cut {
  /** In the edited text. */
  start: number;
  end: number;
  /** As they were before the edit, which moved them by `shift`. */
  entries: Entry[];
  shift: number;
  depth: number;
  /** Where the key of the entry before them starts in the edited text. */
  previous: number;
}

/** Shorter runs cost more to put back than to parse. */
const MIN_RUN = 8;

/**
 * An edited text without the long runs of entries that the edit left alone. The first and last entry of each run stay:
 * if the parser still finds them side by side in one block map, those between them mean what they meant before.
 */
export class AbridgedText {
  readonly text: string;
  private readonly cuts: Cut[] = [];
  /** By their offset in the abridged text, in order. */
  private readonly seams = new Map<number, Cut>();
  private restored = 0;

  constructor(
    private readonly older: string,
    root: TreeNode,
    private readonly change: TextChange,
    edited: string,
  ) {
    this.findCuts(root, 0);
    let text = '';
    let from = 0;
    for (const cut of this.cuts.sort((a, b) => a.start - b.start)) {
      text += edited.slice(from, cut.start);
      this.seams.set(text.length, cut);
      from = cut.end;
    }
    this.text = text + edited.slice(from);
  }

  /** The edited text's tree, given the abridged text's. Undefined where the edit changed the meaning of a cut. */
  restore(root: TreeNode): TreeNode | undefined {
    this.restored = 0;
    const whole = this.expand(root, 0);
    return this.restored === this.cuts.length ? whole : undefined;
  }

  /** Where an error lies in the edited text. Undefined where a cut could hide an earlier one, or a part of this one. */
  locate({ start, end }: Place): number | undefined {
    const offset = this.offsetOf(start + 1) - 1;
    const hiding = this.cuts.some((cut) =>
      cut.start > this.change.start ? offset + end - start >= cut.start : offset < cut.end,
    );
    return hiding ? undefined : offset;
  }

  private findCuts(node: TreeNode, depth: number): void {
    if (node.kind !== 'map' || node.flow) return;
    const { start, end, growth } = this.change;
    const nextLine = this.older.indexOf('\n', end);
    const before = node.entries.filter(({ value }) => value.end < start);
    const after = nextLine < 0 ? [] : node.entries.filter(({ key }) => key.start > nextLine);
    const touched = node.entries.slice(before.length, node.entries.length - after.length);
    const kept = [...this.cutRun(before, 0, depth), ...touched, ...this.cutRun(after, growth, depth)];
    for (const { value } of kept) this.findCuts(value, depth + 1);
  }

  /** Answers with the entries that stay. */
  private cutRun(run: Entry[], shift: number, depth: number): Entry[] {
    const [first, second] = run;
    const last = run.at(-1);
    if (run.length < MIN_RUN || !first || !second || !last) return run;
    if (![first, second, last].every(({ key }) => this.beginsLine(key.start))) return run;
    const [previous, start, end] = [first.key.start + shift, second.key.start + shift, last.key.start + shift];
    this.cuts.push({ previous, start, end, entries: run.slice(1, -1), shift, depth });
    return [first, last];
  }

  private beginsLine(offset: number): boolean {
    return /^ *$/.test(this.older.slice(this.older.lastIndexOf('\n', offset) + 1, offset));
  }

  /** An offset at a seam counts as before the cut. */
  private offsetOf(abridged: number): number {
    let offset = abridged;
    for (const [seam, { start, end }] of this.seams) {
      if (seam >= abridged) break;
      offset += end - start;
    }
    return offset;
  }

  private expand(node: TreeNode, depth: number): TreeNode {
    const [start, end] = [this.offsetOf(node.start), this.offsetOf(node.end)];
    if (node.kind === 'list') return { ...node, start, end, items: node.items.map((it) => this.expand(it, depth + 1)) };
    if (node.kind !== 'map') return { ...node, start, end };
    const entries: Entry[] = [];
    for (const { key, value } of node.entries) {
      const cut = this.seams.get(key.start);
      if (cut && !node.flow && cut.depth === depth && cut.previous === entries.at(-1)?.key.start) {
        for (const entry of cut.entries) entries.push(cut.shift === 0 ? entry : movedEntry(entry, cut.shift));
        this.restored++;
      }
      const shift = (cut?.end ?? this.offsetOf(key.start)) - key.start;
      entries.push({ key: moved(key, shift), value: this.expand(value, depth + 1) });
    }
    return { ...node, start, end, entries };
  }
}

function movedEntry({ key, value }: Entry, shift: number): Entry {
  return { key: moved(key, shift), value: moved(value, shift) };
}

function moved<T extends TreeNode>(node: T, shift: number): T {
  const copy = { ...node, start: node.start + shift, end: node.end + shift };
  if (node.kind === 'map') return { ...copy, entries: node.entries.map((entry) => movedEntry(entry, shift)) };
  return node.kind === 'list' ? { ...copy, items: node.items.map((item) => moved(item, shift)) } : copy;
}
