import type { Random } from './random';

/** Every table has these columns. A value is spelt as the server prints it. */
export interface Entry {
  id: string;
  /** Repeats, so it serves as a key with versions and as a foreign key. */
  ref: string;
  kind: string;
  note: string | null;
  amount: string;
  /** The transaction that wrote the row. The highest in a copy tells which moment it must be a copy of. */
  step: string;
  stamp: string;
}

export const COLUMNS: Record<keyof Entry, string> = {
  id: 'bigint not null',
  ref: 'integer not null',
  kind: 'text not null',
  note: 'text',
  amount: 'numeric not null',
  step: 'integer not null',
  stamp: 'timestamptz not null',
};

export interface Table {
  name: string;
  constraints?: string;
  /** What happens to its rows besides inserts. */
  churn: ('update' | 'delete')[];
}

export interface Change {
  table: string;
  removed: Entry[];
  added: Entry[];
}

const NOTES = [null, '', 'tab\tand\nline', 'back\\slash', `"O'Brien"`, 'žluťoučký 🐎', 'long '.repeat(60)];

/** What the source held after each of its transactions, kept outside any database. */
export class History {
  private readonly steps: Map<string, Entry[]>[] = [];
  private ids = 0;

  constructor(
    readonly tables: Table[],
    private readonly size: number,
    private readonly random: Random,
  ) {}

  /** The last committed step. Step 0 fills the tables. */
  get last(): number {
    return this.steps.length - 1;
  }

  /** The next step's changes. Each table gains a row of kind `I` last of all, which no filter here excludes. */
  propose(stamp: string): Change[] {
    const { random, size } = this;
    const entry = (id: number | string, ref: number, kind: string): Entry => ({
      id: String(id),
      ref: String(ref),
      kind,
      note: random.pick(NOTES),
      amount: `${random.below(10_000)}${random.pick(['', '.0', '.50'])}`,
      step: String(this.last + 1),
      stamp,
    });
    const changed = (id: number | string) => entry(id, random.below(size), random.pick(['I', 'U', 'U', 'D']));
    if (this.last < 0) {
      this.ids = size;
      const added = Array.from({ length: size }, (_, index) => entry(index, index, 'I'));
      return this.tables.map(({ name }) => ({ table: name, removed: [], added }));
    }
    return this.tables.map(({ name, churn }) => {
      const some = (what: Table['churn'][number], count: number) =>
        churn.includes(what) ? Array.from({ length: count }, () => random.pick(this.rowsAt(name, this.last))) : [];
      const updated = [...new Set(some('update', 5))];
      const added = [...updated.map(({ id }) => changed(id)), changed(this.ids++), changed(this.ids++)];
      added.push(entry(this.ids++, random.below(size), 'I'));
      return { table: name, removed: [...updated, ...some('delete', 3)], added };
    });
  }

  /** The rows that a table has after a change that is not committed yet. */
  rowsAfter({ table, removed, added }: Change): Entry[] {
    return [...this.rowsAt(table, this.last).filter((row) => !removed.includes(row)), ...added];
  }

  commit(changes: Change[]): void {
    this.steps.push(new Map(changes.map((change) => [change.table, this.rowsAfter(change)])));
  }

  rowsAt(table: string, step: number): Entry[] {
    return this.steps[step]?.get(table) ?? [];
  }
}
