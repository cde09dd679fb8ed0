import { entriesOf, type Entry, type Path, type TreeNode } from '../../catalog/yaml/tree';
import { groupBy } from '../../common/group-by';
import { Failure } from '../../protocol/failure';
import { isSame, listOf, mapOf, nodeOf, pairsOf } from './print';

/** One key of a file with the changes made to it so far. Changes gather here, so the text is planned just once. */
export class Draft {
  readonly children = new Map<string, Draft>();
  /** What is written, until something else takes its place as a whole. */
  private base: TreeNode | undefined;
  private index?: Map<string, Entry[]>;
  private merges?: boolean;

  constructor(
    private readonly text: string,
    readonly written: TreeNode | undefined,
    readonly entry?: Entry,
    private readonly parent?: Draft,
  ) {
    this.base = written;
  }

  get replaced(): boolean {
    return this.base !== this.written;
  }

  get changed(): boolean {
    if (this.replaced) return !isSame(this.value(), this.written);
    return [...this.children.values()].some((child) => child.changed);
  }

  /** False where taking the key out could uncover the same key of another map. */
  get removable(): boolean {
    return !this.entry || !this.parent?.borrows;
  }

  /** Whether the map takes keys from another, as an alias or with `<<`. */
  get borrows(): boolean {
    return !this.replaced && (this.merges ??= this.entry?.alias !== undefined || this.hasMergeKey());
  }

  at(path: Path): Draft {
    return path.reduce<Draft>((draft, key) => draft.child(key), this);
  }

  exists(): boolean {
    return this.base !== undefined || [...this.children.values()].some((child) => child.exists());
  }

  value(): TreeNode | undefined {
    if (this.children.size === 0) return this.base;
    const pairs = pairsOf(this.base);
    for (const [key, child] of this.children) {
      const value = child.value();
      if (value) pairs.set(key, value);
      else pairs.delete(key);
    }
    return pairs.size > 0 || this.base?.kind === 'map' ? mapOf(pairs) : this.base;
  }

  /** A key that can't be removed becomes `null`. */
  set(value: TreeNode | undefined): void {
    if (value) this.parent?.requireMap();
    if (value?.kind === 'map' && this.base?.kind === 'map') {
      const pairs = pairsOf(value);
      const old = pairsOf(this.value());
      for (const key of new Set([...old.keys(), ...pairs.keys()])) {
        if (!isSame(old.get(key), pairs.get(key))) this.child(key).set(pairs.get(key));
      }
      return;
    }
    this.base = value ?? (this.removable ? undefined : nodeOf(null));
    this.children.clear();
    this.index = undefined;
  }

  /** Adds an item to the end of a list, which is started where there is none. */
  append(item: TreeNode): void {
    const old = this.value();
    if (old?.kind === 'map' || old?.kind === 'scalar') {
      throw new Failure(`Nothing was changed, because "${this.entry?.key.text ?? ''}" is not a list. Fix it first.`);
    }
    this.set(listOf([...(old?.kind === 'list' ? old.items : []), item]));
  }

  setItem(index: number, item: TreeNode): void {
    const old = this.value();
    if (old?.kind !== 'list') {
      throw new Failure(`Nothing was changed, because "${this.entry?.key.text ?? ''}" is not a list. Fix it first.`);
    }
    this.set(listOf(old.items.map((each, at) => (at === index ? item : each))));
  }

  /** A key written under a list or a single value would wipe it out. */
  private requireMap(): void {
    if (this.base?.kind === 'list' || this.base?.kind === 'scalar') {
      const place = this.entry ? `"${this.entry.key.text}" in ${this.entry.key.file}` : 'the value above the key';
      throw new Failure(`Nothing was changed, because ${place} is not a map. Fix it first.`);
    }
    this.parent?.requireMap();
  }

  private child(key: string): Draft {
    const known = this.children.get(key);
    if (known) return known;
    this.index ??= groupBy(entriesOf(this.base), (entry) => entry.key.text);
    const [entry, repeat] = this.index.get(key) ?? [];
    if (repeat) throw new Failure(`"${key}" is given twice in ${repeat.key.file}. Remove one, then try again.`);
    const child = new Draft(this.text, entry?.value, entry, this);
    this.children.set(key, child);
    return child;
  }

  /** The tree leaves `<<` out, so it is looked for between the map's own entries. */
  private hasMergeKey(): boolean {
    if (this.written?.kind !== 'map') return false;
    const { entries, start, end } = this.written;
    if (entries.some(({ mergedAt }) => mergedAt)) return true;
    const starts = [start, ...entries.map(({ alias, value }) => (alias ?? value).end)];
    return starts.some((from, i) => /^[^#\n]*<<\s*:/m.test(this.text.slice(from, entries[i]?.key.start ?? end)));
  }
}
