import type { Output } from './output';
import { beginTable, type Column } from './table';

/** A list within both is printed only once it is whole. A longer one's table is laid out for this much of it. */
const HELD = { items: 10_000, characters: 1_000_000 };

interface Layout<Item> {
  /** The list's name in the JSON document, and the members before it. */
  key: string;
  head?(): object;
  columns(first: Item[]): Column[];
  cells(item: Item): string[];
}

/** A result's list of any length, printed as it comes. */
export class LongList<Item> {
  count = 0;
  /** Those that were not printed yet: all of a short list, and none of a long one. */
  held: Item[] = [];
  private characters = 0;
  private printRows?: (rows: string[][]) => void;

  constructor(
    private readonly output: Output,
    private readonly isJson: boolean | undefined,
    private readonly layout: Layout<Item>,
  ) {}

  /** Waits for the reader, and fails once that has gone. */
  async add(items: Item[]): Promise<void> {
    this.count += items.length;
    this.held = this.held.concat(items);
    if (!this.isLong) {
      for (const cell of items.flatMap((item) => this.layout.cells(item))) this.characters += cell.length;
    }
    if (!this.isLong) return;
    this.print();
    await this.output.keepPace();
  }

  /** Prints those that are held. */
  print(): void {
    const { held, layout, output } = this;
    this.held = [];
    if (this.isJson) return output.printJsonItems(layout.head?.() ?? {}, layout.key, held);
    const rows = held.map((item) => layout.cells(item));
    if (this.printRows) this.printRows(rows);
    else this.printRows = beginTable(output, layout.columns(held), rows);
  }

  private get isLong(): boolean {
    return this.count > HELD.items || this.characters > HELD.characters;
  }
}
