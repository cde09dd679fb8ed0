/** COPY's text format, written straight into bytes. For short values a loop is quicker than any call out of JavaScript. */
import { isUtf8 } from 'node:buffer';
import { copyValue } from './copy-text';

export const [TAB, NEWLINE] = [9, 10];
const BACKSLASH = 92;
const [ZERO, LETTER_N] = [48, 78];
const BILLION = 1e9;
const SHORT_LENGTH = 100;

/** By byte, the letter that follows its backslash; 0 for a byte that stands for itself. */
const ESCAPES = Uint8Array.from({ length: 256 }, (_, byte) => copyValue(String.fromCharCode(byte)).charCodeAt(1) || 0);

export class CopyBuffer {
  size = 0;
  private bytes: Buffer;

  /** It grows beyond `capacity` where it has to. */
  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  /** What was written from `start` on. It is not copied. */
  since(start: number): Buffer {
    return this.bytes.subarray(start, this.size);
  }

  hasRoom(bytes: number): boolean {
    return this.size + bytes <= this.bytes.length;
  }

  putByte(byte: number): void {
    this.withRoom(1)[this.size++] = byte;
  }

  putNull(): void {
    this.putByte(BACKSLASH);
    this.putByte(LETTER_N);
  }

  /** A safe integer that is not negative, with zeros before it up to `width`. */
  putDigits(value: number, width = 1): void {
    if (value >= BILLION) {
      const rest = value % BILLION;
      this.putDigits((value - rest) / BILLION, width - 9);
      return this.putDigits(rest, 9);
    }
    let digits = 1;
    for (let power = 10; power <= value; power *= 10) digits++;
    const length = Math.max(digits, width);
    const out = this.withRoom(length);
    const start = this.size;
    for (let at = start + length - 1, rest = value | 0; at >= start; at--) {
      const tens = (rest / 10) | 0;
      out[at] = ZERO + rest - tens * 10;
      rest = tens;
    }
    this.size += length;
  }

  /** Bytes that need no escaping. */
  putPlain(source: Buffer, from: number, to: number): void {
    const out = this.withRoom(to - from);
    let { size } = this;
    if (to - from > SHORT_LENGTH) size += source.copy(out, size, from, to);
    else for (let at = from; at < to; at++) out[size++] = source[at] as number;
    this.size = size;
  }

  /** Answers with whether PostgreSQL can hold the bytes as text. They are written either way. */
  putText(source: Buffer, from: number, to: number): boolean {
    const out = this.withRoom(2 * (to - from));
    let { size } = this;
    let bits = 0;
    let hasNul = false;
    for (let at = from; at < to; at++) {
      const byte = source[at] as number;
      const letter = ESCAPES[byte] as number;
      bits |= byte;
      if (byte === 0) hasNul = true;
      if (letter !== 0) out[size++] = BACKSLASH;
      out[size++] = letter === 0 ? byte : letter;
    }
    this.size = size;
    return !hasNul && (bits < 0x80 || isUtf8(source.subarray(from, to)));
  }

  /** Answers with whether the value is free of NUL. It is written either way. */
  putValue(value: string): boolean {
    if (value.length <= SHORT_LENGTH && this.putAscii(value)) return true;
    this.putWritten(copyValue(value));
    return !value.includes('\0');
  }

  /** Text that is in COPY's format already. */
  putWritten(text: string): void {
    this.size += this.withRoom(Buffer.byteLength(text)).write(text, this.size);
  }

  /** Writes nothing unless all of it is printable and stands for itself. */
  private putAscii(value: string): boolean {
    const { length } = value;
    const out = this.withRoom(length);
    let { size } = this;
    for (let at = 0; at < length; at++) {
      const code = value.charCodeAt(at);
      if (code < 0x20 || code > 0x7e || code === BACKSLASH) return false;
      out[size++] = code;
    }
    this.size = size;
    return true;
  }

  private withRoom(bytes: number): Buffer {
    if (this.hasRoom(bytes)) return this.bytes;
    const larger = Buffer.allocUnsafe(2 * this.size + bytes);
    this.bytes.copy(larger, 0, 0, this.size);
    return (this.bytes = larger);
  }
}
