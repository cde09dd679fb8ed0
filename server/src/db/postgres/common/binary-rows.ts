// Binary COPY is a header, the rows and a trailer. A row is a 16-bit count of fields, then each field as a 32-bit length
// (-1 for NULL) and its bytes.

export const BINARY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1');
const TRAILER = Buffer.from([0xff, 0xff]);

/** Steps through the rows of binary COPY, wherever its chunks are cut, and makes no object for a row. */
export class RowCursor {
  /** The current row is `bytes` from `start` to `end`. */
  bytes: Buffer = Buffer.alloc(0);
  view: DataView = new DataView(new ArrayBuffer(0));
  start = 0;
  end = 0;
  /** Where each of its values begins, after its length. */
  readonly values: number[] = [];
  private waiting: Buffer[] = [];
  private waitingBytes = 0;
  /** The chunks of a long row are joined only once this many bytes are there, counted from `start`. */
  private needed = BINARY_HEADER.length;
  private inHeader = true;

  add(chunk: Buffer): void {
    this.waiting.push(chunk);
    this.waitingBytes += chunk.length;
  }

  /** Whether there is a current row. If not, more chunks are needed, or the rows have ended. */
  hasRow(): boolean {
    while (this.end === this.start) {
      if (this.start + this.needed > this.bytes.length && !this.join()) return false;
      if (this.inHeader) this.passHeader();
      else this.measure();
    }
    return true;
  }

  /** Leaves the current row behind. */
  step(): void {
    this.start = this.end;
    this.needed = 2;
  }

  isSameRow(other: RowCursor): boolean {
    const length = this.end - this.start;
    if (length !== other.end - other.start) return false;
    const [a, b] = [this.view, other.view];
    let at = 0;
    for (; at + 4 <= length; at += 4)
      if (a.getInt32(this.start + at, true) !== b.getInt32(other.start + at, true)) return false;
    for (; at < length; at++) if (a.getInt8(this.start + at) !== b.getInt8(other.start + at)) return false;
    return true;
  }

  /**
   * If all the bytes that both have at hand are the same, steps both to the last whole row among them, and answers with
   * the number of rows passed. Both must have a current row. It is several times quicker than comparing row by row.
   */
  passSameRows(other: RowCursor): number {
    const { view, start } = this;
    const length = Math.min(this.bytes.length - start, other.bytes.length - other.start);
    const limit = start + length;
    if (this.bytes.compare(other.bytes, other.start, other.start + length, start, limit) !== 0) return 0;
    const fields = view.getInt16(start);
    let [last, rows] = [start, 0];
    for (let next = this.end; next + 2 <= limit; rows++) {
      let at = next + 2;
      let field = 0;
      for (; field < fields && at + 4 <= limit; field++) at += 4 + Math.max(view.getInt32(at), 0);
      if (field < fields || at > limit) break;
      last = next;
      next = at;
    }
    other.moveTo(other.start + last - start);
    this.moveTo(last);
    return rows;
  }

  /** All that was added, from the current row on. */
  remainder(): Buffer[] {
    const rest = Buffer.concat([this.bytes.subarray(this.start), ...this.waiting]);
    return this.inHeader ? [rest] : [BINARY_HEADER, rest];
  }

  private join(): boolean {
    const rest = this.bytes.subarray(this.start);
    if (rest.length + this.waitingBytes < this.needed) return false;
    this.bytes = Buffer.concat([rest, ...this.waiting]);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    [this.start, this.end, this.waiting, this.waitingBytes] = [0, 0, [], 0];
    return true;
  }

  private moveTo(row: number): void {
    this.end = row;
    this.step();
    this.measure();
  }

  private passHeader(): void {
    this.inHeader = false;
    this.end = BINARY_HEADER.length;
    this.step();
  }

  /** Finds the end of the row at `start`, or else how many bytes it has at least. */
  private measure(): void {
    const { view, values, start } = this;
    const size = this.bytes.length;
    const fields = view.getInt16(start);
    let at = start + 2;
    let field = 0;
    for (; field < fields && at + 4 <= size; field++) {
      values[field] = at + 4;
      at += 4 + Math.max(view.getInt32(at), 0);
    }
    if (field === fields && at <= size) this.end = at;
    else this.needed = fields < 0 ? Infinity : at - start + 4 * (fields - field);
  }
}

/** Rows gathered for one binary COPY. */
export class RowBatch {
  size = 0;
  private bytes = Buffer.alloc(0);

  addRow({ bytes, start, end }: RowCursor): void {
    this.makeRoom(end - start);
    this.size += bytes.copy(this.bytes, this.size, start, end);
  }

  /** Adds a row of some of the current row's fields. */
  addFields({ bytes, view, values }: RowCursor, fields: number[]): void {
    this.makeRoom(2);
    this.size = this.bytes.writeInt16BE(fields.length, this.size);
    for (const field of fields) {
      const start = (values[field] ?? 0) - 4;
      const length = 4 + Math.max(view.getInt32(start), 0);
      this.makeRoom(length);
      this.size += bytes.copy(this.bytes, this.size, start, start + length);
    }
  }

  /** Empties the batch. The chunks are good until the next row is added. */
  take(): Buffer[] {
    const rows = this.bytes.subarray(0, this.size);
    this.size = 0;
    return [BINARY_HEADER, rows, TRAILER];
  }

  private makeRoom(more: number): void {
    if (this.size + more <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.size + more, this.size * 2));
    this.bytes.copy(larger, 0, 0, this.size);
    this.bytes = larger;
  }
}
