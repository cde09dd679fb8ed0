/** From bytes to the text of each record. */
import { isUtf8 } from 'node:buffer';
import { Failure } from '../../../../protocol/failure';
import { MAX_DEPTH } from '../json-scanner';

export const MAX_RECORD_BYTES = 16 * 2 ** 20;

export interface RecordText {
  line: number;
  text: string;
  /** False where `text` has replacement characters for bytes that are not UTF-8. */
  decoded: boolean;
}

export interface Splitter {
  push(chunk: Buffer): RecordText[];
  end(): RecordText[];
}

const [TAB, LF, CR, SPACE, QUOTE, COMMA, BACKSLASH] = [9, 10, 13, 32, 34, 44, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];

export function tooDeep(place: string): Failure {
  return new Failure(`${place} is nested more than ${MAX_DEPTH} levels deep, which is the limit. Flatten it.`);
}

/** The start of a record whose end has not come yet. */
class Pending {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(private readonly place: () => string) {}

  add(part: Buffer): void {
    this.parts.push(part);
    this.size += part.length;
    if (this.size <= MAX_RECORD_BYTES) return;
    throw new Failure(
      `${this.place()} is longer than ${MAX_RECORD_BYTES / 2 ** 20} MB, which is the limit for a record. ` +
        'Write one object on each line, or one array of objects with nothing around it.',
    );
  }

  take(last: Buffer): Buffer {
    if (this.parts.length === 0) return last;
    this.add(last);
    const whole = Buffer.concat(this.parts);
    this.parts = [];
    this.size = 0;
    return whole;
  }
}

export class LineSplitter implements Splitter {
  private line = 1;
  private readonly pending = new Pending(() => `${this.name}, line ${this.line}`);

  constructor(private readonly name: string) {}

  push(chunk: Buffer): RecordText[] {
    const records: RecordText[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LF); end >= 0; end = chunk.indexOf(LF, start)) {
      if (start === 0) {
        const first = this.pending.take(chunk.subarray(0, end));
        this.add(records, first, 0, first.length);
      } else this.add(records, chunk, start, end);
      start = end + 1;
    }
    this.pending.add(chunk.subarray(start));
    return records;
  }

  end(): RecordText[] {
    return this.push(Buffer.of(LF));
  }

  private add(records: RecordText[], bytes: Buffer, start: number, end: number): void {
    const line = this.line++;
    const text = bytes.toString('utf8', start, end > start && bytes[end - 1] === CR ? end - 1 : end);
    if (bytes[start] !== OPEN_OBJECT && text.trim() === '') return;
    const decoded = !text.includes('\ufffd') || isUtf8(bytes.subarray(start, end));
    // Files that were joined keep their byte order marks.
    records.push({ line, text: text[0] === '\ufeff' ? text.slice(1) : text, decoded });
  }
}

/** Splits one array into its elements, or else objects that follow each other, however they are laid out. */
export class ValueSplitter implements Splitter {
  private row = 1;
  private depth = 0;
  private inString = false;
  private escaped = false;
  private state: 'start' | 'first' | 'next' | 'inside' | 'closed' = 'start';
  private isArray = false;
  private readonly pending = new Pending(() => this.place());

  constructor(private readonly name: string) {}

  push(chunk: Buffer): RecordText[] {
    const records: RecordText[] = [];
    for (let at = 0; at < chunk.length;) {
      if (this.state !== 'inside') {
        if (!this.begins(chunk[at] as number)) at++;
        continue;
      }
      const end = this.endOfValue(chunk, at);
      if (end < 0) {
        this.pending.add(chunk.subarray(at));
        break;
      }
      const bytes = this.pending.take(chunk.subarray(at, this.isArray ? end : end + 1));
      records.push({ line: this.row++, text: bytes.toString(), decoded: isUtf8(bytes) });
      this.state = chunk[end] === CLOSE_ARRAY && this.isArray ? 'closed' : 'next';
      at = end + 1;
    }
    return records;
  }

  end(): RecordText[] {
    if (this.state === 'inside' || (this.isArray && this.state !== 'closed'))
      throw new Failure(
        `${this.name} is cut short, or lacks a quote or a bracket, at row ${this.row}. Export it again.`,
      );
    return [];
  }

  /** Takes a byte between records, and says whether one begins with it. */
  private begins(byte: number): boolean {
    if (byte === SPACE || byte === LF || byte === CR || byte === TAB) return false;
    if (this.state === 'start' && byte === OPEN_ARRAY) {
      this.isArray = true;
      this.state = 'first';
    } else if (this.state === 'first' && byte === CLOSE_ARRAY) this.state = 'closed';
    else if (this.state === 'closed')
      throw new Failure(`${this.name} goes on after its array ends. Keep one array in a file.`);
    else if (this.isArray || byte === OPEN_OBJECT) this.state = 'inside';
    else
      throw new Failure(
        `${this.place()} is not a JSON object. Write one array of objects, or one object on each line.`,
      );
    return this.state === 'inside';
  }

  /** Where the comma or bracket after an element is, or the last brace of an object; -1 if not in this chunk. */
  private endOfValue(chunk: Buffer, start: number): number {
    for (let at = start; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.inString) {
        if (this.escaped) this.escaped = false;
        else if (byte === BACKSLASH) this.escaped = true;
        else if (byte === QUOTE) this.inString = false;
      } else if (byte === QUOTE) this.inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++this.depth > MAX_DEPTH) throw tooDeep(this.place());
      } else if (this.depth === 0) {
        if (byte === COMMA || byte === CLOSE_ARRAY) return at;
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --this.depth === 0 && !this.isArray) return at;
    }
    return -1;
  }

  private place(): string {
    return `${this.name}, row ${this.row}`;
  }
}
