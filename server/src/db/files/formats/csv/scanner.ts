import { Failure } from '../../../../protocol/failure';
import type { Value } from '../../../common/session';

export const MAX_RECORD_CHARACTERS = 8_000_000;

const [LF, CR, SPACE] = [10, 13, 32];
const LINE_END = /\r\n|\r|\n/g;
const LINES_TO_JUDGE = 100;

export interface Syntax {
  delimiter: string;
  /** By default the double quote; null for none. */
  quote?: string | null;
  /** Spaces after a delimiter are layout. */
  padded?: boolean;
  /** The number of fields in a row, where it is known. */
  width?: number;
}

export interface CsvRecord {
  /** Where it starts, counted from 1. */
  line: number;
  /** An empty field is NULL unless it is quoted. */
  values: Value[];
  /** The indexes of the values that are in quotes, if any is. */
  quoted?: number[];
  raw: string;
  /** Why it could not be split into fields. */
  broken?: string;
  faultyQuote?: true;
  /** Of each value, where the file states its cells' types. */
  traits?: number[];
}

/** How a message says where a record is. */
export interface Place {
  name: string;
  unit: 'line' | 'row';
}

/** Deals with whole records of one line each, from `start`, which is in that `line`. Says where it stopped. */
export type Shortcut = (text: string, start: number, line: number) => { end: number; lines: number };

/** Splits text, which may come in any pieces, into records. */
export class Scanner {
  private text = '';
  private waiting = '';
  private start = 0;
  private line = 1;
  private final = false;
  private exhausted = false;
  private readonly delimiter: number;
  private readonly quote: string;

  constructor(
    private readonly file: string,
    private readonly syntax: Syntax,
    /** The lines before this one are passed over, whatever quotes they hold. */
    private readonly firstLine = 1,
  ) {
    this.delimiter = syntax.delimiter.charCodeAt(0);
    this.quote = syntax.quote === null ? '' : (syntax.quote ?? '"');
  }

  push(text: string, final: boolean): void {
    this.waiting += text;
    // An unfinished record is scanned from its start again, so a long one waits until its text has doubled.
    if (!final && this.waiting.length < this.text.length - this.start) return;
    // Joined, not added: a flat string is much quicker to walk.
    this.text = [this.text.slice(this.start), this.waiting].join('');
    this.waiting = '';
    this.start = 0;
    this.exhausted = false;
    this.final = final;
  }

  /** Undefined when the text so far holds no further whole record. */
  next(): CsvRecord | undefined {
    while (!this.exhausted && this.start < this.text.length) {
      const skipped = this.line < this.firstLine;
      const record = skipped ? this.finish([], this.endOfLine(this.start)) : this.scan();
      if ((record?.raw.length ?? this.text.length - this.start) > MAX_RECORD_CHARACTERS) {
        throw new Failure(
          `${this.file}, line ${record?.line ?? this.line}: the record is longer than the limit of ` +
            `${MAX_RECORD_CHARACTERS.toLocaleString('en')} characters. Shorten it, or close a quote that is left open.`,
        );
      }
      this.exhausted = !record;
      if (!skipped) return record;
    }
    return undefined;
  }

  /** Passes over the records that `shortcut` takes. */
  skip(shortcut: Shortcut): void {
    const { end, lines } = shortcut(this.text, this.start, this.line);
    this.start = end;
    this.line += lines;
  }

  private scan(): CsvRecord | undefined {
    const { text, delimiter, quote } = this;
    const opening = quote === '' ? -1 : quote.charCodeAt(0);
    const { length } = text;
    const values: Value[] = [];
    let quoted: number[] | undefined;
    for (let at = this.start; ; at++) {
      if (this.syntax.padded) at = this.afterSpaces(at);
      const from = at;
      if (at < length && text.charCodeAt(at) === opening) {
        (quoted ??= []).push(values.length);
        const close = this.closingQuote(at);
        if (close < 0) return this.final || this.rowsFollow(from) ? this.giveUp(from, 'is never closed') : undefined;
        at = this.afterSpaces(close + 1);
        if (at < length && !this.endsField(text.charCodeAt(at))) {
          return this.giveUp(from, close > this.endOfLine(from) ? 'is never closed' : 'closes before its field ends');
        }
        const value = text.slice(from + 1, close);
        values.push(value.includes(quote) ? value.replaceAll(quote + quote, () => quote) : value);
      } else {
        for (; at < length; at++) {
          const code = text.charCodeAt(at);
          if (code === delimiter || code === LF || code === CR) break;
        }
        values.push(at === from ? null : text.slice(from, at));
      }
      if (at >= length || text.charCodeAt(at) !== delimiter) return this.finish(values, at, quoted);
    }
  }

  private endsField(code: number): boolean {
    return code === this.delimiter || code === LF || code === CR;
  }

  private afterSpaces(from: number): number {
    let at = from;
    while (at < this.text.length && this.delimiter !== SPACE && this.text.charCodeAt(at) === SPACE) at++;
    return at;
  }

  private closingQuote(open: number): number {
    let at = this.text.indexOf(this.quote, open + 1);
    while (at >= 0 && this.text[at + 1] === this.quote) at = this.text.indexOf(this.quote, at + 2);
    return at;
  }

  private endOfLine(from: number): number {
    LINE_END.lastIndex = from;
    return LINE_END.exec(this.text)?.index ?? this.text.length;
  }

  /** At the size limit, tells a quote that was left open from a huge value: only whole rows come after the former. */
  private rowsFollow(quote: number): boolean {
    const { delimiter, width = 1 } = this.syntax;
    if (width < 2 || this.text.length - this.start <= MAX_RECORD_CHARACTERS) return false;
    const lines = this.text.slice(quote).split(LINE_END, LINES_TO_JUDGE).slice(1, -1).filter(Boolean);
    return lines.length > 0 && lines.every((line) => line.split(delimiter).length === width);
  }

  /** The record ends with the line of the faulty quote, so that the rows after it are still read. */
  private giveUp(quote: number, fault: string): CsvRecord | undefined {
    const record = this.finish([], this.endOfLine(quote), []);
    const broken = `A quote ${fault}. Within a quoted field, write a quote as two. If the file quotes no fields, set the option "quote" to none.`;
    return record && { ...record, quoted: undefined, broken, faultyQuote: true };
  }

  private finish(values: Value[], end: number, quoted?: number[]): CsvRecord | undefined {
    const { text, line } = this;
    const atCr = end < text.length && text.charCodeAt(end) === CR;
    if (!this.final && end + (atCr ? 1 : 0) >= text.length) return undefined;
    const raw = text.slice(this.start, end);
    this.start = end + (atCr && text[end + 1] === '\n' ? 2 : 1);
    this.line += 1 + (quoted ? countLineEnds(raw) : 0);
    return { line, values, quoted, raw, broken: undefined };
  }
}

function countLineEnds(text: string): number {
  return text.includes('\n') || text.includes('\r') ? (text.match(LINE_END)?.length ?? 0) : 0;
}

/** Nothing but delimiters and spaces, or the end-of-file mark of DOS. */
export function isBlank({ values, quoted, raw, broken }: CsvRecord): boolean {
  if (broken !== undefined) return false;
  return raw === '\x1a' || (values.every((value) => value === null || value.trim() === '') && !quoted);
}

/** PostgreSQL cannot store that character. */
export function hasNul(text: string): boolean {
  return text.includes('\0');
}
