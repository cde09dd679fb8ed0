/** How MySQL and SQLite split their text. An open quote or comment runs to the end. */
import type { Span } from './filter';

export type TokenPatterns = [Token['kind'], RegExp][];

export const PARAMETER = /\$[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*\$?/y;

const BLOCK_COMMENT = /\/\*[^]*?(?:\*\/|$)/y;
const BACKTICKS = /`(?:[^`]|``)*`?/y;
const NUMBER = /(?:0x[\da-f]+|0b[01]+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)(?![\w$\u0080-\uffff])/iy;
const WORD = /[\w\u0080-\uffff][\w$\u0080-\uffff]*/y;
const OPERATOR = /<=>|->>|->|<<|>>|<>|[<>=!:]=|\|\||&&/y;

export const MYSQL_TOKENS: TokenPatterns = [
  // Without a space after them, two dashes are two minus signs.
  ['comment', /(?:#|--(?![!-~\u0080-\uffff]))[^\n]*/y],
  ['comment', BLOCK_COMMENT],
  ['string', /[bxn]?'(?:[^'\\]|\\[^]?|'')*'?/iy],
  ['string', /"(?:[^"\\]|\\[^]?|"")*"?/y],
  ['quotedName', BACKTICKS],
  ['number', NUMBER],
  ['word', WORD],
  ['parameter', PARAMETER],
  ['symbol', OPERATOR],
];

export const SQLITE_TOKENS: TokenPatterns = [
  ['comment', /--[^\n]*/y],
  ['comment', BLOCK_COMMENT],
  ['string', /x?'(?:[^']|'')*'?/iy],
  ['quotedName', /"(?:[^"]|"")*"?|\[[^\]]*\]?/y],
  ['quotedName', BACKTICKS],
  ['number', /\d+(?:_\d+)+/y],
  ['number', NUMBER],
  ['word', WORD],
  ['parameter', PARAMETER],
  ['symbol', OPERATOR],
];

export interface Token extends Span {
  kind: 'comment' | 'string' | 'quotedName' | 'word' | 'parameter' | 'number' | 'symbol';
  text: string;
}
