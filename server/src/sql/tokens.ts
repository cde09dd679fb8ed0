/**
 * Splits a filter far enough to tell code from quotes and comments. PostgreSQL's scanner can't do this step: to it,
 * `$name$` opens a string.
 */
import type { Dialect, ParameterReference } from './filter';
import { MYSQL_TOKENS, PARAMETER, SQLITE_TOKENS, type Token, type TokenPatterns } from './token-patterns';

/** How to read a `$tag$` that comes again later, where its neighbours don't settle it. */
export type PairedTags = 'parameters' | 'quotes';

const NAME = String.raw`[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*`;
const PARAMETERS = new RegExp(PARAMETER.source, 'g');
const DOLLAR_TAG = new RegExp(String.raw`\$(?:${NAME})?\$`, 'y');
const SPACE = /[ \t\n\r\f\v]/;
/** A string goes on after a line break, and keeps its kind of escapes when it does. */
const CONTINUATION = String.raw`'[ \t\f\v]*(?:--[^\n\r]*)?[\n\r](?:[ \t\n\r\f\v]|--[^\n\r]*[\n\r])*'`;

/** An open quote runs to the end of the text; the parser reports it. */
const POSTGRES_TOKENS: TokenPatterns = [
  ['comment', /--[^\n\r]*/y],
  ['string', new RegExp(String.raw`[eE]'(?:[^'\\]|\\[^]|''|${CONTINUATION})*'?`, 'y')],
  ['string', /(?:[uU]&|[bBxXnN])?'(?:[^']|'')*'?/y],
  ['quotedName', /(?:[uU]&)?"(?:[^"]|"")*"?/y],
  ['word', /[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*/y],
  ['parameter', PARAMETER],
  ['number', /\d\w*(?:\.(?:\d\w*)?)?/y],
];

export function tokenizeIn(dialect: Dialect, text: string, pairedTags: PairedTags = 'parameters'): Token[] {
  const tokens: Token[] = [];
  let start = 0;
  while (start < text.length) {
    if (SPACE.test(text.charAt(start))) {
      start++;
      continue;
    }
    const [kind, end] =
      dialect === 'postgres'
        ? readPostgresToken(text, start, pairedTags)
        : readToken(text, start, dialect === 'mysql' ? MYSQL_TOKENS : SQLITE_TOKENS);
    tokens.push({ kind, start, end, text: text.slice(start, end) });
    start = end;
  }
  return tokens;
}

export function withoutComments(tokens: Token[]): Token[] {
  return tokens.filter((token) => token.kind !== 'comment');
}

/** Whether the token is this symbol or, in any letter case, this word. */
export function isToken(token: Token | undefined, ...texts: string[]): boolean {
  return token !== undefined && texts.includes(token.text.toLowerCase());
}

/** Whatever is spelt like a parameter in a text that starts at `offset`. */
export function parametersIn(text: string, offset: number): ParameterReference[] {
  return [...text.matchAll(PARAMETERS)].map(({ 0: written, index }) => ({
    name: written.replaceAll('$', ''),
    start: offset + index,
    end: offset + index + written.length,
  }));
}

function readPostgresToken(text: string, start: number, pairedTags: PairedTags): [Token['kind'], number] {
  if (text.startsWith('/*', start)) return ['comment', blockCommentEnd(text, start)];
  const quoteEnd = dollarQuoteEnd(text, start, pairedTags);
  return quoteEnd === undefined ? readToken(text, start, POSTGRES_TOKENS) : ['string', quoteEnd];
}

function readToken(text: string, start: number, patterns: TokenPatterns): [Token['kind'], number] {
  for (const [kind, pattern] of patterns) {
    pattern.lastIndex = start;
    if (pattern.test(text)) return [kind, pattern.lastIndex];
  }
  return ['symbol', start + 1];
}

function blockCommentEnd(text: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return text.length;
}

function dollarQuoteEnd(text: string, start: number, pairedTags: PairedTags): number | undefined {
  DOLLAR_TAG.lastIndex = start;
  const tag = DOLLAR_TAG.exec(text)?.[0];
  if (tag === undefined) return undefined;
  const close = text.indexOf(tag, start + tag.length);
  if (close < 0) return tag === '$$' ? text.length : undefined;
  const quoted = tag === '$$' || pairedTags === 'quotes' || touchesItsTags(text.slice(start + tag.length, close));
  return quoted ? close + tag.length : undefined;
}

/** No parameter can touch a word, so `$q$it's$q$` and `$q$%son$q$` are strings. */
function touchesItsTags(content: string): boolean {
  if (/^(?:[\w'"\u0080-\uffff]|$)/.test(content)) return true;
  return /[\w\u0080-\uffff]$/.test(content) && !/['"]|--|\/\*|\$\$/.test(content);
}
