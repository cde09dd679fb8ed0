import { CST, Lexer } from 'yaml';

/** A file's lines and habits. */
export class Layout {
  readonly eol: string;
  /** One level of indentation. */
  readonly step: string;

  constructor(readonly text: string) {
    this.eol = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
    this.step = /^( +)[^\s#]/m.exec(text)?.[1] ?? '  ';
  }

  lineStart(offset: number): number {
    let start = offset;
    while (start > 0 && !'\r\n\uFEFF'.includes(this.text.charAt(start - 1))) start--;
    return start;
  }

  indentAt(offset: number): string {
    return ' '.repeat(offset - this.lineStart(offset));
  }

  /** The offset after what the sticky `pattern` matches at `offset`. */
  skip(offset: number, pattern: RegExp): number {
    pattern.lastIndex = offset;
    return offset + (pattern.exec(this.text)?.[0].length ?? 0);
  }

  /** Where the line after a value starts. A block value already ends there. */
  nextLine(end: number): number {
    const start = this.lineStart(end);
    return this.text.slice(start, end).trim() === '' ? start : this.skip(end, /[^\r\n]*(?:\r\n?|\n)?/y);
  }

  /** Whole lines to insert at `offset`, which is a line's start or the end of a file with no final newline. */
  lines(offset: number, lines: string[]): string {
    const joined = lines.join(this.eol);
    return this.lineStart(offset) === offset ? joined + this.eol : this.eol + joined;
  }

  /** Where a stretch ends, less its trailing comments and white space. */
  lastTokenEnd(start: number, end: number): number {
    let [at, last] = [start, start];
    for (const token of new Lexer().lex(this.text.slice(start, end))) {
      if ([CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(token)) continue;
      at += token.length;
      if (/^[^\s#]/.test(token)) last = at;
    }
    return last;
  }

  /** The comments in a stretch that is about to go, each as a line of its own. */
  comments(start: number, end: number): string[] {
    const source = this.text.slice(start, end);
    if (!source.includes('#')) return [];
    const tokens = [...new Lexer().lex(source)];
    return tokens.filter((token, i) => token.startsWith('#') && tokens[i - 1] !== CST.SCALAR).map((it) => it.trimEnd());
  }
}
