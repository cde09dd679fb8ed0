/** Finds the statements of a script as `psql` would, with the rows that follow a `COPY ... FROM stdin`. */
import { Failure } from '../../../protocol/failure';

export interface Statement {
  sql: string;
  /** Its bare words outside brackets, in lower case. */
  words: string[];
  /** Where it starts in the script, counted from 1. */
  line: number;
  /** For `COPY ... FROM stdin`: its rows, and the offset of `stdin` in `sql`. */
  input?: { rows: string; at: number };
}

const LETTER = 'A-Za-z_\\u0080-\\uffff';
const TOKEN = new RegExp(
  `[ \\t\\r\\n\\f]+|--[^\\r\\n]*|\\\\.*|/\\*|[eE]?'|"|\\$(?:[${LETTER}][${LETTER}\\d]*)?\\$|[${LETTER}][${LETTER}\\d$]*|[^]`,
  'y',
);
const WORD = new RegExp(`^[${LETTER}][${LETTER}\\d$]*$`);
const BLANK = /^(?:[ \t\r\n\f]|--|\/\*)/;
const TRANSACTION_CONTROL = /^(?:begin|start|commit|end|rollback(?! (?:\w+ )?to )|abort|prepare transaction)\b/;

export function controlsTransaction({ words }: Statement): boolean {
  return TRANSACTION_CONTROL.test(words.slice(0, 4).join(' '));
}

export function splitScript(script: string): Statement[] {
  const scanner = new Scanner(script.replace(/^\uFEFF/, ''));
  const statements: Statement[] = [];
  while (scanner.skipToStatement()) statements.push(scanner.statement());
  if (statements.length === 0) throw new Failure('The query is empty. Give an SQL statement.');
  const output = statements.find(({ words }) => words[0] === 'copy' && words.includes('to'));
  if (output) throw new Failure(`Line ${output.line}: a query cannot run COPY ... TO. Use SELECT.`);
  return statements;
}

class Scanner {
  private at = 0;
  private counted = { upTo: 0, line: 1 };

  constructor(private readonly text: string) {}

  /** False at the end of the script. */
  skipToStatement(): boolean {
    while (this.at < this.text.length) {
      const start = this.at;
      const token = this.token();
      // pg_dump brackets its output with these two, which only concern psql.
      if (BLANK.test(token) || token === ';' || /^\\(?:un)?restrict\b/.test(token)) continue;
      this.at = start;
      if (!token.startsWith('\\')) return true;
      throw new Failure(`Line ${this.line()}: ${token.split(/\s/)[0]} is a psql command, not SQL. Remove it.`);
    }
    return false;
  }

  statement(): Statement {
    const [start, line] = [this.at, this.line()];
    const words: string[] = [];
    let brackets = 0;
    let blocks = 0;
    let stdin: number | undefined;
    while (this.at < this.text.length) {
      const token = this.token();
      if (token === ';' && brackets <= 0 && blocks === 0) break;
      if (token === '(') brackets++;
      if (token === ')') brackets--;
      if (brackets > 0 || !WORD.test(token)) continue;
      const [previous, word] = [words.at(-1), token.toLowerCase()];
      words.push(word);
      // The body of a function in standard SQL holds semicolons, and ends with the same word as a CASE.
      if ((previous === 'begin' && word === 'atomic') || (blocks > 0 && word === 'case')) blocks++;
      if (blocks > 0 && word === 'end') blocks--;
      if (words[0] === 'copy' && previous === 'from' && /^std(?:in|out)$/.test(word)) {
        stdin = this.at - token.length - start;
      }
    }
    const sql = this.text.slice(start, this.at);
    return { sql, words, line, ...(stdin !== undefined && { input: { rows: this.copyRows(line), at: stdin } }) };
  }

  private copyRows(line: number): string {
    const lineEnd = this.text.indexOf('\n', this.at);
    const end = lineEnd < 0 ? undefined : this.find(/\n\\\.\r?(?=\n|$)/g, lineEnd);
    if (!end) throw new Failure(`Line ${line}: the rows of this COPY do not end. Put \\. on a line after them.`);
    this.at = end.index + end[0].length;
    return this.text.slice(lineEnd + 1, end.index + 1);
  }

  /** Moves past one token, and answers with its opening if it is quoted or a comment. */
  private token(): string {
    const token = this.find(TOKEN, this.at)?.[0] ?? '';
    this.at += token.length;
    if (token === '/*') this.skipComment();
    else if (/^[eE]'$/.test(token)) this.skipEscapedText();
    else if (/^(?:'|"|\$.*\$)$/s.test(token)) this.skipPast(token);
    return token;
  }

  private skipPast(closing: string): void {
    const end = this.text.indexOf(closing, this.at);
    this.at = end < 0 ? this.text.length : end + closing.length;
  }

  private skipEscapedText(): void {
    while (this.next(/\\[^]|''|'/g).length === 2);
  }

  private skipComment(): void {
    for (let depth = 1; depth > 0;) depth += this.next(/\/\*|\*\//g) === '/*' ? 1 : -1;
  }

  /** Moves past the next match and answers with it; without one, moves to the end and answers with empty text. */
  private next(pattern: RegExp): string {
    const match = this.find(pattern, this.at);
    this.at = match ? match.index + match[0].length : this.text.length;
    return match?.[0] ?? '';
  }

  private find(pattern: RegExp, from: number): RegExpExecArray | null {
    pattern.lastIndex = from;
    return pattern.exec(this.text);
  }

  private line(): number {
    const line = this.counted.line + this.text.slice(this.counted.upTo, this.at).split('\n').length - 1;
    this.counted = { upTo: this.at, line };
    return line;
  }
}
