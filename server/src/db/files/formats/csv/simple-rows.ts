/**
 * Most rows are simple: one line, a field for each column, and quotes only around whole fields. A regular expression
 * tells such a row several times as quickly as the scanner splits it. Any other row is left to the scanner.
 */
import type { Layout } from './layout';
import type { CsvOptions } from './options';
import { MAX_RECORD_CHARACTERS } from './scanner';

/** The time to compile an expression grows faster than its length. */
const FIELDS_AT_ONCE = 12;
const LINE_END = String.raw`(?:\r?\n|\r(?=[^\n]))`;
/** Each takes room on the stack of the expression. */
const MAX_INNER_QUOTES = 1000;

/** The parts of such an expression, for one file. */
export class SimpleRows {
  /** Empty where the file has no quoting. */
  readonly quote: string;
  /** Looks at what follows a field. */
  readonly fieldEnd: string;
  /** Looks ahead, and refuses a field that is one of the `nullValues`. */
  readonly notNull: string;
  private readonly delimiter: string;

  private constructor(
    readonly layout: Layout,
    { nullValues }: CsvOptions,
  ) {
    this.quote = layout.quote === null ? '' : (layout.quote ?? '"');
    this.delimiter = literal(layout.delimiter);
    this.fieldEnd = `(?=[${this.delimiter}\\r\\n])`;
    const { quote } = this;
    const spellings = nullValues.flatMap((it) => [it, quote + it.replaceAll(quote, quote + quote) + quote]);
    const listed = spellings.filter(Boolean).map(literal);
    this.notNull = listed.length > 0 ? `(?!(?:${listed.join('|')})${this.fieldEnd})` : '';
  }

  /** Undefined for a file whose delimiter or quote could be part of a number or a date, or that is padded. */
  static of(layout: Layout, options: CsvOptions): SimpleRows | undefined {
    const isUsual = /^[,;\t|]$/.test(layout.delimiter) && /^["']$/.test(layout.quote ?? '"');
    return isUsual && !layout.padded ? new SimpleRows(layout, options) : undefined;
  }

  /** A field with no quotes around it, that is not empty and has none of the characters `without`. */
  bare(without = ''): string {
    const others = `${this.delimiter}\\r\\n${without}`;
    return `[^${this.quote}${others}][^${others}]*`;
  }

  /** A field in quotes. */
  quoted(without = ''): string {
    const { quote } = this;
    const text = `[^${quote}\\r\\n${without}]*`;
    return quote ? `${quote}${text}(?:${quote}${quote}${text}){0,${MAX_INNER_QUOTES}}${quote}` : '(?!)';
  }

  /** A row with its line end. No field may match in two ways, or a row that fails would be tried in all of them. */
  row(fields: string[]): RowPattern {
    const header = this.layout.header?.raw.slice(0, 100);
    const notHeader = header === undefined ? '' : `(?!\\ufeff?${literal(header)})`;
    const notBlank = `(?=[ ${this.delimiter}${this.quote}]*[^\\s\\x1a${this.delimiter}${this.quote}])`;
    const parts: RegExp[] = [];
    for (let from = 0; from < fields.length; from += FIELDS_AT_ONCE) {
      const some = fields.slice(from, from + FIELDS_AT_ONCE).map((field) => `(?:${field})`);
      const before = from === 0 ? notHeader + notBlank : '';
      const after = from + FIELDS_AT_ONCE < fields.length ? this.delimiter : LINE_END;
      parts.push(new RegExp(before + some.join(this.delimiter) + after, 'y'));
    }
    return new RowPattern(parts);
  }
}

export interface MatchedRow {
  end: number;
  /** What the fields' expressions have captured, from index 1. */
  captured: (string | undefined)[];
}

/** Leaves a row that is too long to the scanner, which refuses it. */
export class RowPattern {
  constructor(private readonly parts: RegExp[]) {}

  /** Where the next row starts. */
  endOf(text: string, start: number): number | undefined {
    let end = start;
    for (const part of this.parts) {
      part.lastIndex = end;
      if (!part.test(text)) return undefined;
      end = part.lastIndex;
    }
    return end - start <= MAX_RECORD_CHARACTERS ? end : undefined;
  }

  match(text: string, start: number): MatchedRow | undefined {
    let end = start;
    let captured: MatchedRow['captured'] | undefined;
    for (const part of this.parts) {
      part.lastIndex = end;
      const match = part.exec(text);
      if (!match) return undefined;
      if (!captured) captured = match;
      else for (let at = 1; at < match.length; at++) captured.push(match[at]);
      end = part.lastIndex;
    }
    return captured && end - start <= MAX_RECORD_CHARACTERS ? { end, captured } : undefined;
  }
}

function literal(text: string): string {
  return text.replace(/\W/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
