import { RowBatch, RowCursor } from '../../../db/postgres/common/binary-rows';
import { compareValues, type OrderedType } from '../../../db/postgres/common/binary-values';

/** A field of the key, which is never NULL. */
export interface KeyPart {
  /** Its place in a row, from 0. */
  field: number;
  order: OrderedType;
}

/**
 * Walks the source's rows beside the target's, both as binary COPY in the order of their key. A row is passed over only
 * if its bytes are the same on both sides, so a source that is out of order costs time and nothing else.
 */
export class RowMatcher {
  /** The source's rows that the target lacks or has otherwise. */
  readonly differing = new RowBatch();
  /** The target's keys that the source did not have in their place. */
  readonly absent = new RowBatch();
  unchanged = 0;
  /** How many of the target's rows have been dealt with. */
  matched = 0;
  private readonly read = new RowCursor();
  private sourceEnded = false;
  private lastKey: Buffer[] = [];

  constructor(
    private readonly source: AsyncIterator<Buffer>,
    private readonly key: KeyPart[],
    private readonly heldBytes: number,
  ) {}

  /** How much of their room the batches take. */
  get fill(): number {
    return (this.differing.size + this.absent.size) / this.heldBytes;
  }

  /** The batches have to be taken before any more rows can be matched. */
  get isFull(): boolean {
    return this.fill >= 1;
  }

  /** The key of the last of the target's rows that was dealt with, as constants. Empty before the first. */
  position(): string[] {
    return this.lastKey.flatMap((value, part) => this.key[part]?.order.constant(value) ?? []);
  }

  /** Deals with the rows that `stored` has, until the batches are full. */
  async match(stored: RowCursor): Promise<void> {
    while (this.matchAtHand(stored) === 'starved') {
      const next = await this.source.next();
      if (next.done) this.sourceEnded = true;
      else this.read.add(next.value);
    }
  }

  /** The source's rows that come after all of the target's, as input for COPY. */
  async *remainder(): AsyncGenerator<Buffer> {
    yield* this.read.remainder();
    yield* { [Symbol.asyncIterator]: () => this.source };
  }

  private matchAtHand(stored: RowCursor): 'starved' | 'done' {
    const { read } = this;
    const fields = this.key.map(({ field }) => field);
    let outcome: 'starved' | 'done' = 'done';
    let lastBytes: Buffer | undefined;
    const lastValues: number[] = [];
    if (!this.isFull && stored.hasRow() && read.hasRow()) this.passSameRows(stored);
    while (!this.isFull && stored.hasRow()) {
      const hasRead = read.hasRow();
      if (!hasRead && !this.sourceEnded) {
        outcome = 'starved';
        break;
      }
      const same = hasRead && read.isSameRow(stored);
      const order = same ? 0 : hasRead ? this.compareKeys(stored) : 1;
      if (same) this.unchanged++;
      else if (order <= 0) this.differing.addRow(read);
      else this.absent.addFields(stored, fields);
      if (order <= 0) read.step();
      if (order < 0) continue;
      lastBytes = stored.bytes;
      for (let part = 0; part < fields.length; part++) lastValues[part] = stored.values[fields[part] ?? 0] ?? 0;
      this.matched++;
      stored.step();
    }
    const bytes = lastBytes;
    if (bytes) this.lastKey = lastValues.map((at, part) => bytes.subarray(at, at + (this.key[part]?.order.bytes ?? 0)));
    return outcome;
  }

  /** The row that this stops at is the same too, and is left to be noted as the position. */
  private passSameRows(stored: RowCursor): void {
    const rows = stored.passSameRows(this.read);
    this.unchanged += rows;
    this.matched += rows;
  }

  private compareKeys(stored: RowCursor): number {
    const { read } = this;
    for (const { field, order } of this.key) {
      const sign = compareValues(order, read.view, read.values[field] ?? 0, stored.view, stored.values[field] ?? 0);
      if (sign !== 0) return sign;
    }
    return 0;
  }
}
