/** Asks node-sql-parser about a condition. Nothing that it prints is ever run. */
import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import type { LooseDialect } from './filter';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

interface Grammar {
  Parser: new () => { astify(sql: string): object };
}

/** With neither part, the condition was too much for the grammar. */
export interface Verdict {
  /** In lower case, the unquoted words that it took for columns. */
  columns?: Set<string>;
  refused?: Token;
}

const PREFIX = 'select 1 from t where ';
/** Its time multiplies with each level of some nestings. */
const TIME_LIMIT_MS = 500;
const MAX_DEPTH = 8;

/** Valid spellings that the grammars lack, as ones of the same shape that they have. */
const STAND_INS = new Map([
  ['<=>', '='],
  ['utc_timestamp', 'current_timestamp'],
  ['utc_date', 'current_date'],
  ['utc_time', 'current_time'],
  ['notnull', 'is not null'],
]);

export function tryGrammar(dialect: LooseDialect, code: Token[]): Verdict {
  if (depthOf(code) > MAX_DEPTH) return {};
  const words = code.map(standIn);
  const parser = new (grammarOf(dialect).Parser)();
  const parse = (): object => parser.astify(PREFIX + words.join(' '));
  try {
    return { columns: columnsIn(runInNewContext('parse()', { parse }, { timeout: TIME_LIMIT_MS }) as object) };
  } catch (error) {
    const offset = (error as { location?: { start: { offset: number } } }).location?.start.offset;
    if (offset === undefined) return {};
    let end = PREFIX.length;
    return { refused: code[words.findIndex((word) => (end += word.length + 1) > offset)] ?? code.at(-1) };
  }
}

/** Each grammar is a bundle of its own, so that only a catalog with such a filter pays for reading it. */
function grammarOf(dialect: LooseDialect): Grammar {
  const file = __filename.endsWith('.ts') ? `node-sql-parser/build/${dialect}` : `./${dialect}-grammar.js`;
  return createRequire(__filename)(file) as Grammar;
}

/** The tokenizer has settled quotes and names, and the grammar gets no chance to read them otherwise. */
function standIn(token: Token, index: number, code: Token[]): string {
  const { kind, text } = token;
  // The grammars take a collation or a character set in too few places.
  const isCharacterSet = kind === 'word' && text.startsWith('_') && code[index + 1]?.kind === 'string';
  if (isCharacterSet || isToken(token, 'collate') || isToken(code[index - 1], 'collate')) return '';
  if (kind === 'string' || kind === 'parameter') return "'a'";
  if (kind === 'number') return '1';
  if (kind === 'quotedName') return 'quoted_name';
  return STAND_INS.get(text.toLowerCase()) ?? (kind === 'word' ? plainWord(text) : text);
}

/** The word in lower case and in the few characters that the grammars allow in a name. */
export function plainWord(word: string): string {
  return word.toLowerCase().replace(/^\d|\W/g, (character) => `_${character.charCodeAt(0)}`);
}

function depthOf(code: Token[]): number {
  let [depth, deepest] = [0, 0];
  for (const token of code) {
    if (isToken(token, '(', 'case')) deepest = Math.max(deepest, ++depth);
    else if (isToken(token, ')', 'end')) depth--;
  }
  return deepest;
}

function columnsIn(tree: object): Set<string> {
  const columns = new Set<string>();
  const waiting: unknown[] = [tree];
  while (waiting.length > 0) {
    const node = waiting.pop();
    if (typeof node !== 'object' || node === null) continue;
    if ('column' in node && typeof node.column === 'string') columns.add(node.column.toLowerCase());
    for (const child of Object.values(node)) waiting.push(child);
  }
  return columns;
}
