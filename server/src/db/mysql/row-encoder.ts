/** Turns rows as the server sends them into COPY text, byte by byte: no value becomes a string on the way. */
import { CopyBuffer, NEWLINE, TAB } from '../common/copy-buffer';
import type { RowPacket } from './connection';
import type { Form } from './types';

const CHUNK_BYTES = 128 * 1024;
/** The most that a field grows by, beyond doubling: `\\x` or `+00`, and a tab. */
const FIELD_OVERHEAD = 4;
const NULL_MARK = 0xfb;
const ZERO = 48;
const HEX_MARK = Buffer.from('\\\\x');
const HEX_SLICE_BYTES = 1024 * 1024;
const DAYS_IN_MONTH = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export interface Flaw {
  /** The indexes of the fields whose text PostgreSQL cannot hold. */
  fields: number[];
  /** The row in COPY's text format, without its line end. */
  line: Buffer;
}

export class RowEncoder {
  /** By field, how many dates became NULL. */
  readonly voidDates: number[];
  private out = new CopyBuffer(CHUNK_BYTES);

  constructor(
    private readonly forms: Form[],
    private readonly emit: (chunk: Buffer) => void,
  ) {
    this.voidDates = forms.map(() => 0);
  }

  /** Adds the row, or leaves it out and tells why. The flaw's line is valid until the next call. */
  add({ buffer, offset, end }: RowPacket): Flaw | undefined {
    const { forms } = this;
    const most = 2 * (end - offset) + FIELD_OVERHEAD * forms.length;
    if (!this.out.hasRoom(most)) this.startChunk(Math.max(most, CHUNK_BYTES));
    const { out } = this;
    const start = out.size;
    let flawed: number[] | undefined;
    for (let field = 0, at = offset; field < forms.length; field++) {
      let length = buffer[at++] ?? 0;
      if (length === NULL_MARK) out.putNull();
      else {
        if (length > NULL_MARK) {
          const width = length === 0xfc ? 2 : length === 0xfd ? 3 : 8;
          length = buffer.readUIntLE(at, Math.min(width, 6));
          at += width;
        }
        if (!this.put(field, buffer, at, at + length)) (flawed ??= []).push(field);
        at += length;
      }
      out.putByte(field < forms.length - 1 ? TAB : NEWLINE);
    }
    if (!flawed) return undefined;
    const line = out.since(start).subarray(0, -1);
    out.size = start;
    return { fields: flawed, line };
  }

  flush(): void {
    this.startChunk(0);
  }

  private startChunk(bytes: number): void {
    if (this.out.size > 0) this.emit(this.out.since(0));
    this.out = new CopyBuffer(bytes);
  }

  private put(field: number, bytes: Buffer, from: number, to: number): boolean {
    const { out } = this;
    const form = this.forms[field];
    if (form === 'text') return out.putText(bytes, from, to);
    if (form === 'binary') this.putHex(bytes, from, to);
    else if (form === 'plain' || isRealDate(bytes, from)) {
      out.putPlain(bytes, from, to);
      if (form === 'instant') out.putValue('+00');
    } else {
      this.voidDates[field] = (this.voidDates[field] ?? 0) + 1;
      out.putNull();
    }
    return true;
  }

  /** In slices, since a string has a lower limit on its length than a blob. */
  private putHex(bytes: Buffer, from: number, to: number): void {
    this.out.putPlain(HEX_MARK, 0, HEX_MARK.length);
    for (let at = from; at < to; at += HEX_SLICE_BYTES) {
      this.out.putWritten(bytes.toString('hex', at, Math.min(to, at + HEX_SLICE_BYTES)));
    }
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
