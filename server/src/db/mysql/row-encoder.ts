/** Turns rows as the server sends them into COPY text, byte by byte: no value becomes a string on the way. */
import { isUtf8 } from 'node:buffer';
import type { RowPacket } from './connection';
import type { Form } from './types';

const CHUNK_BYTES = 128 * 1024;
/** The most that a field grows by, beyond doubling: `\\x` or `+00`, and a tab. */
const FIELD_OVERHEAD = 4;
const NULL_MARK = 0xfb;
const [TAB, NEWLINE, RETURN, BACKSLASH] = [9, 10, 13, 92];
const [PLUS, ZERO, LETTER_N, LETTER_X] = [43, 48, 78, 120];
const HEX_SLICE_BYTES = 1024 * 1024;
const DAYS_IN_MONTH = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** By byte, the letter that follows its backslash; 0 for a byte that stands for itself. */
const ESCAPES = new Uint8Array(256);
for (const [byte, letter] of [
  [TAB, 't'],
  [NEWLINE, 'n'],
  [RETURN, 'r'],
  [BACKSLASH, '\\'],
] as const) {
  ESCAPES[byte] = letter.charCodeAt(0);
}

export interface Flaw {
  /** The indexes of the fields whose text PostgreSQL cannot hold. */
  fields: number[];
  /** The row in COPY's text format, without its line end. */
  line: Buffer;
}

export class RowEncoder {
  /** By field, how many dates became NULL. */
  readonly voidDates: number[];
  private out = Buffer.allocUnsafe(CHUNK_BYTES);
  private size = 0;

  constructor(
    private readonly forms: Form[],
    private readonly emit: (chunk: Buffer) => void,
  ) {
    this.voidDates = forms.map(() => 0);
  }

  /** Adds the row, or leaves it out and tells why. The flaw's line is valid until the next call. */
  add({ buffer, offset, end }: RowPacket): Flaw | undefined {
    const { forms } = this;
    this.reserve(2 * (end - offset) + FIELD_OVERHEAD * forms.length);
    const start = this.size;
    let flawed: number[] | undefined;
    for (let field = 0, at = offset; field < forms.length; field++) {
      let length = buffer[at++] ?? 0;
      if (length === NULL_MARK) this.putNull();
      else {
        if (length > NULL_MARK) {
          const width = length === 0xfc ? 2 : length === 0xfd ? 3 : 8;
          length = buffer.readUIntLE(at, Math.min(width, 6));
          at += width;
        }
        if (!this.put(field, buffer, at, at + length)) (flawed ??= []).push(field);
        at += length;
      }
      this.out[this.size++] = TAB;
    }
    this.out[this.size - 1] = NEWLINE;
    if (!flawed) return undefined;
    const line = this.out.subarray(start, this.size - 1);
    this.size = start;
    return { fields: flawed, line };
  }

  flush(): void {
    this.startChunk(0);
  }

  private reserve(bytes: number): void {
    if (this.size + bytes > this.out.length) this.startChunk(Math.max(bytes, CHUNK_BYTES));
  }

  private startChunk(bytes: number): void {
    if (this.size > 0) this.emit(this.out.subarray(0, this.size));
    this.out = Buffer.allocUnsafe(bytes);
    this.size = 0;
  }

  private put(field: number, bytes: Buffer, from: number, to: number): boolean {
    const form = this.forms[field];
    if (form === 'text') return this.putText(bytes, from, to);
    if (form === 'binary') this.putHex(bytes, from, to);
    else if (form === 'plain' || isRealDate(bytes, from)) {
      this.putPlain(bytes, from, to);
      if (form === 'instant') this.putThree(PLUS, ZERO, ZERO);
    } else {
      this.voidDates[field] = (this.voidDates[field] ?? 0) + 1;
      this.putNull();
    }
    return true;
  }

  /** For values this short, a loop is quicker than a call of `copy`. */
  private putPlain(bytes: Buffer, from: number, to: number): void {
    const { out } = this;
    let { size } = this;
    for (let at = from; at < to; at++) out[size++] = bytes[at] ?? 0;
    this.size = size;
  }

  private putText(bytes: Buffer, from: number, to: number): boolean {
    const { out } = this;
    let { size } = this;
    let bits = 0;
    let hasNul = false;
    for (let at = from; at < to; at++) {
      const byte = bytes[at] ?? 0;
      const letter = ESCAPES[byte] ?? 0;
      bits |= byte;
      if (byte === 0) hasNul = true;
      if (letter !== 0) out[size++] = BACKSLASH;
      out[size++] = letter === 0 ? byte : letter;
    }
    this.size = size;
    return !hasNul && (bits < 0x80 || isUtf8(bytes.subarray(from, to)));
  }

  /** In slices, since a string has a lower limit on its length than a blob. */
  private putHex(bytes: Buffer, from: number, to: number): void {
    this.putThree(BACKSLASH, BACKSLASH, LETTER_X);
    for (let at = from; at < to; at += HEX_SLICE_BYTES) {
      this.size += this.out.write(bytes.toString('hex', at, Math.min(to, at + HEX_SLICE_BYTES)), this.size, 'latin1');
    }
  }

  private putNull(): void {
    this.out[this.size++] = BACKSLASH;
    this.out[this.size++] = LETTER_N;
  }

  private putThree(first: number, second: number, third: number): void {
    this.out[this.size++] = first;
    this.out[this.size++] = second;
    this.out[this.size++] = third;
  }
}

/** Whether the `YYYY-MM-DD` at `at` is a day of the calendar. */
function isRealDate(bytes: Buffer, at: number): boolean {
  const year = twoDigits(bytes, at) * 100 + twoDigits(bytes, at + 2);
  const month = twoDigits(bytes, at + 5);
  const day = twoDigits(bytes, at + 8);
  if (year === 0 || day === 0) return false;
  if (month === 2 && day === 29) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return day <= (DAYS_IN_MONTH[month] ?? 0);
}

function twoDigits(bytes: Buffer, at: number): number {
  return ((bytes[at] ?? 0) - ZERO) * 10 + (bytes[at + 1] ?? 0) - ZERO;
}
