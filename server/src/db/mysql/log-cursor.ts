/** Reads the fields of an event from left to right. Reading past its end is a RangeError. */
export class Cursor {
  constructor(
    readonly buffer: Buffer,
    public at = 0,
  ) {}

  get hasMore(): boolean {
    return this.at < this.buffer.length;
  }

  /** Little-endian, of at most six bytes. */
  integer(bytes: number): number {
    return this.buffer.readUIntLE(this.skip(bytes), bytes);
  }

  /** An integer whose first byte tells its width. */
  packed(): number {
    const first = this.integer(1);
    if (first < 0xfc) return first;
    return first === 0xfe ? Number(this.bytes(8).readBigUInt64LE()) : this.integer(first - 0xfa);
  }

  bytes(count: number): Buffer {
    return this.buffer.subarray(this.skip(count), this.at);
  }

  /** Bytes that follow their packed length. */
  counted(): Buffer {
    return this.bytes(this.packed());
  }

  rest(): Buffer {
    return this.bytes(this.buffer.length - this.at);
  }

  /** Gives where the skipped bytes begin. */
  skip(count: number): number {
    if (this.at + count > this.buffer.length) throw new RangeError('An event of the binary log ends too soon.');
    return (this.at += count) - count;
  }
}

export function hasBit(buffer: Buffer, start: number, bit: number): boolean {
  return (((buffer[start + (bit >> 3)] ?? 0) >> (bit & 7)) & 1) === 1;
}
