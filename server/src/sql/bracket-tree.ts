/** SQL's tokens, nested by their brackets. Any text gives a tree, as it must while it is being typed. */
import type { Dialect, Span } from './filter';
import type { Token } from './token-patterns';
import { isToken, tokenizeIn, withoutComments } from './tokens';

export interface Group extends Span {
  kind: 'group';
  bracket: string;
  items: Item[];
}

export type Item = Token | Group;

const MAX_DEPTH = 200;

/** Empty for a text that is nested too deeply to walk. */
export function bracketTree(text: string, dialect: Dialect): Item[] {
  const top: Item[] = [];
  const open: Group[] = [];
  const code = withoutComments(tokenizeIn(dialect, text));
  for (const [at, token] of code.entries()) {
    const needsName = dialect !== 'postgres' && (isToken(code[at - 1], '.', 'as') || isToken(code[at + 1], '.'));
    const items = open.at(-1)?.items ?? top;
    const isSquare = dialect === 'postgres' && isToken(token, '[', ']');
    if (isToken(token, '(') || (isSquare && token.text === '[')) {
      const group: Group = { kind: 'group', bracket: token.text, items: [], start: token.start, end: text.length };
      items.push(group);
      if (open.push(group) > MAX_DEPTH) return [];
    } else if (isToken(token, ')') || isSquare) {
      const closed = open.pop();
      if (closed) closed.end = token.end;
    } else items.push(needsName ? stringAsName(token) : token);
  }
  return top;
}

export function is(item: Item | undefined, ...texts: string[]): boolean {
  return item?.kind !== 'group' && isToken(item, ...texts);
}

export function isName(item: Item | undefined): item is Token & { kind: 'word' | 'quotedName' } {
  return item?.kind === 'word' || item?.kind === 'quotedName';
}

/** Whether there is one of these keywords at `at`, and not a column that is called so. */
export function isKeyword(items: Item[], at: number, ...words: string[]): boolean {
  return is(items[at], ...words) && !is(items[at - 1], '.', 'as');
}

export function split(items: Item[], isSeparator: (at: number) => boolean): Item[][] {
  const parts: Item[][] = [[]];
  for (const [at, item] of items.entries()) {
    if (isSeparator(at)) parts.push([]);
    else parts.at(-1)?.push(item);
  }
  return parts;
}

/** The parts of `a.b.c` from `at` on, and the index after them. */
export function chainAt(items: Item[], at: number): { parts: Token[]; next: number } {
  const parts: Token[] = [];
  for (let next = at; ; next += 2) {
    const item = items[next];
    if (!item || item.kind === 'group' || !(isName(item) || is(item, '*'))) return { parts, next };
    parts.push(item);
    if (!is(items[next + 1], '.')) return { parts, next: next + 1 };
  }
}

export function isSubquery(item: Item | undefined): boolean {
  if (item?.kind !== 'group') return false;
  const [first, second] = item.items;
  if (is(first, 'select', 'with', 'values', 'table')) return true;
  return (!second || is(second, 'union', 'intersect', 'except', 'order', 'limit')) && isSubquery(first);
}

/** SQLite takes a string for a name wherever only a name can stand, and MySQL does for an alias. */
export function stringAsName(item: Item): Item {
  return item.kind === 'string' && /^['"]/.test(item.text) ? { ...item, kind: 'quotedName' } : item;
}
