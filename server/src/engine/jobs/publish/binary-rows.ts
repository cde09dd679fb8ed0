/** The signature, the flags and the length of an extension, which PostgreSQL leaves empty. */
const HEADER_BYTES = 19;

/** Splits the output of `COPY ... (format binary)` into values, wherever its chunks end. */
export class BinaryRows {
  private parts: Buffer[] = [];
  private size = 0;
  private start = HEADER_BYTES;
  /** No row can be whole with fewer bytes, so a long value is joined only once. */
  private needed = HEADER_BYTES;

  *push(chunk: Buffer): Generator<(Buffer | null)[]> {
    this.parts.push(chunk);
    this.size += chunk.length;
    if (this.size < this.needed) return;
    // Always a copy, since the values outlive the chunk.
    const bytes = Buffer.concat(this.parts);
    for (let row = this.next(bytes); row; row = this.next(bytes)) yield row;
    this.parts = [bytes.subarray(this.start)];
    this.size = bytes.length - this.start;
    this.start = 0;
  }

  private next(bytes: Buffer): (Buffer | null)[] | undefined {
    let at = this.start;
    const has = (length: number): boolean => {
      this.needed = at + length - this.start;
      return at + length <= bytes.length;
    };
    const count = has(2) ? bytes.readInt16BE(at) : -1;
    if (count < 0) return undefined;
    at += 2;
    const row: (Buffer | null)[] = [];
    while (row.length < count) {
      if (!has(4)) return undefined;
      const length = bytes.readInt32BE(at);
      at += 4;
      if (!has(length)) return undefined;
      row.push(length < 0 ? null : bytes.subarray(at, (at += length)));
    }
    this.start = at;
    return row;
  }
}
