import { copyLine, readValue } from '../../../db/common/copy-text';

/** They go into one statement. */
const BATCH = { keys: 20_000, characters: 2 ** 21 };

/** The bytes that all the keys of one read of a log may take. */
export interface KeyBudget {
  bytes: number;
}

/** One object's changed keys, packed as COPY text. They stay in memory, as a masked key must reach no file. */
export class LoggedKeys {
  /** Once there are too many, none is kept. */
  isOverrun = false;
  /** A key counts once for each batch that has it. */
  count = 0;
  private packed: Buffer[] = [];
  private readonly open = new Set<string>();
  private characters = 0;

  constructor(
    private readonly most: number,
    private readonly budget: KeyBudget,
  ) {}

  /** A key can be in several. */
  get batches(): Buffer[] {
    this.pack();
    return this.packed;
  }

  add(key: string[]): boolean {
    if (this.isOverrun) return false;
    const line = copyLine(key);
    if (this.open.has(line)) return true;
    this.open.add(line);
    this.characters += line.length;
    if (this.open.size >= BATCH.keys || this.characters >= BATCH.characters) this.pack();
    if (++this.count <= this.most && this.budget.bytes > 0) return true;
    this.budget.bytes += this.batches.reduce((sum, { length }) => sum + length, 0);
    this.packed = [];
    this.isOverrun = true;
    return false;
  }

  pack(): void {
    if (this.open.size === 0) return;
    const batch = Buffer.from([...this.open].join(''));
    this.packed.push(batch);
    this.budget.bytes -= batch.length;
    this.open.clear();
    this.characters = 0;
  }
}

export function keysIn(batch: Buffer): string[][] {
  const lines = batch.toString('utf8', 0, batch.length - 1).split('\n');
  return lines.map((line) => line.split('\t').map((value) => readValue(value) ?? ''));
}
