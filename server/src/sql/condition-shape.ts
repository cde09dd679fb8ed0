/** Finds what would make a filter more than one condition, once it stands in brackets inside a statement. */
import { MAX_DEPTH, tooDeep, type Dialect, type FilterProblem, type Span } from './filter';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

/** All reserved words, so none of them can be a field's unquoted name. */
const CLAUSES: Record<Dialect, string[]> = {
  postgres: 'select where group having window order limit offset fetch for union intersect except into'.split(' '),
  mysql: 'select where group having order limit for union intersect except into lock procedure'.split(' '),
  sqlite: 'select where group having order limit union intersect except into'.split(' '),
};

/** `code` is the filter's tokens without its comments. */
export function shapeProblem(code: Token[], dialect: Dialect): FilterProblem | undefined {
  const open: Token[] = [];
  for (const [index, token] of code.entries()) {
    if (isToken(token, ';')) return notACondition(token, 'A filter is one condition, not a statement. Remove the ";".');
    if (open.length > MAX_DEPTH) return tooDeep({ start: code[0]?.start ?? 0, end: code.at(-1)?.end ?? 0 });
    if (isToken(token, '(')) open.push(token);
    else if (isToken(token, ')') && !open.pop()) {
      return notACondition(token, 'This ")" closes no bracket of the filter. Remove it, or add its "(".');
    } else if (open.length === 0 && startsClause(code, index, dialect))
      return clauseProblem(token, code[index + 1], dialect);
  }
  return undefined;
}

function startsClause(code: Token[], index: number, dialect: Dialect): boolean {
  // `t.order`, `collation for (x)` and `within group (...)` are parts of expressions.
  return isToken(code[index], ...CLAUSES[dialect]) && !isToken(code[index - 1], '.', 'collation', 'within');
}

function clauseProblem(token: Token, next: Token | undefined, dialect: Dialect): FilterProblem {
  if (next && isToken(next, 'by')) {
    const message = `A filter is one condition and can't have "${token.text} ${next.text}". Remove that clause.`;
    return notACondition({ start: token.start, end: next.end }, message);
  }
  const remedy = `Remove it, or write "${token.text}" in ${dialect === 'mysql' ? 'backticks' : 'double quotes'} if it is a field's name.`;
  return notACondition(token, `A filter is one condition and can't have ${token.text.toUpperCase()} here. ${remedy}`);
}

function notACondition({ start, end }: Span, message: string): FilterProblem {
  return { code: 'not-a-condition', severity: 'error', message, start, end };
}
