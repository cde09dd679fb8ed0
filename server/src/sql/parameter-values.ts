/** What binding needs in every dialect. */
import { Failure } from '../protocol/failure';
import type { Span } from './filter';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

export type Value = string | string[];

export interface Edit extends Span {
  text: string;
}

/** A filter's tokens, and the value of each one that is a parameter. */
export interface Binding {
  code: Token[];
  values: Map<Token | undefined, Value>;
}

/**
 * Fills the members of `in (...)` that are parameters, and adds them to `done`. `at` is the index of `in`. `filled` is
 * false when no member is left, which each dialect has to write in its own way.
 */
export function fillList(
  { code, values }: Binding,
  at: number,
  done: Set<Token>,
  spell: (text: string) => string,
): { edits: Edit[]; filled: boolean } {
  const edits: Edit[] = [];
  if (isToken(code[at + 2], 'select', 'with')) return { edits, filled: true };
  let filled = false;
  for (const { before, tokens } of listMembers(code, at + 1)) {
    const [token] = tokens;
    const value = tokens.length === 1 ? values.get(token) : undefined;
    const isEmpty = Array.isArray(value) && value.length === 0;
    if (isToken(before, ',') && (isEmpty || !filled)) edits.push({ ...before, text: '' });
    filled ||= !isEmpty;
    if (!token || value === undefined) continue;
    done.add(token);
    edits.push({ ...token, text: [value].flat().map(spell).join(', ') });
  }
  return { edits, filled };
}

/** The members of the list that opens at `open`, each with the bracket or comma before it. */
function listMembers(code: Token[], open: number): { before: Token; tokens: Token[] }[] {
  const members: { before: Token; tokens: Token[] }[] = [];
  let depth = 0;
  for (const token of code.slice(open)) {
    if (isToken(token, ')', ']') && --depth === 0) break;
    if (depth === 0 || (depth === 1 && isToken(token, ','))) members.push({ before: token, tokens: [] });
    else members.at(-1)?.tokens.push(token);
    if (isToken(token, '(', '[')) depth++;
  }
  return members;
}

export function singleValue(token: Token, value: Value): string {
  const [only, ...others] = [value].flat();
  if (only !== undefined && others.length === 0) return only;
  throw new Failure(
    `${token.text} is a list of ${value.length} values, but the filter needs one value there. Write "in (${token.text})", or give it one value.`,
  );
}
