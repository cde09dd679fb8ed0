/** Checks a MySQL or SQLite filter. Only the tokens can prove it wrong: the grammar at hand also refuses valid SQL. */
import { shapeProblem } from './condition-shape';
import { sqlSyntax, type FilterProblem, type LooseDialect, type Parsed } from './filter';
import { looseFields } from './loose-fields';
import { tryGrammar } from './loose-grammar';
import { misspeltParameter } from './misspelt-parameter';
import type { Token } from './token-patterns';
import { isToken, tokenizeIn } from './tokens';

const NAMES: Record<LooseDialect, string> = { mysql: 'MySQL', sqlite: 'SQLite' };

/** `code` is `tokens` without the comments. */
export function parseLooseCondition(dialect: LooseDialect, tokens: Token[], code: Token[]): Parsed {
  const problem =
    unclosed(dialect, tokens) ??
    misspeltParameter(code) ??
    placeholder(dialect, code) ??
    (dialect === 'mysql' ? tokens.map(executableComment).find(Boolean) : undefined);
  if (problem) return { problem };
  const { columns, refused } = tryGrammar(dialect, code);
  const fields = looseFields(dialect, code, columns);
  if (!refused) return { fields };
  const message = `This may not be valid SQL. Look here and just before; ${NAMES[dialect]} decides when the filter runs.`;
  return { fields, problem: { ...sqlSyntax(refused, message), severity: 'warning' } };
}

export function unclosed(dialect: LooseDialect, tokens: Token[], what = 'condition'): FilterProblem | undefined {
  const last = tokens.at(-1);
  // What is still open swallows whatever follows it.
  if (last && tokenizeIn(dialect, `${last.text}\n;`).length === 1) {
    return sqlSyntax(last, `Close this ${last.kind === 'quotedName' ? 'quoted name' : last.kind}.`);
  }
  const open: Token[] = [];
  for (const token of tokens) {
    if (isToken(token, '(')) open.push(token);
    else if (isToken(token, ')')) open.pop();
  }
  return open[0] && last && sqlSyntax(last, `The ${what} ends too soon. Add the missing ")".`);
}

/** SQLite would take one that has no value as NULL, and match no row. */
export function placeholder(dialect: LooseDialect, code: Token[], what = 'filter'): FilterProblem | undefined {
  const mark = code.find((token) => isToken(token, '?') || (dialect === 'sqlite' && isToken(token, ':', '@', '#')));
  return mark && sqlSyntax(mark, `A ${what} can't hold "${mark.text}". Write a parameter as $name.`);
}

/** MySQL may run what such a comment holds, or skip it, so the filter must stay one condition either way. */
function executableComment(token: Token): FilterProblem | undefined {
  const content = /^\/\*M?!\d*([^]*)\*\/$/.exec(token.text)?.[1];
  if (content === undefined) return undefined;
  const inner = tokenizeIn('mysql', content);
  if (!inner.some(({ kind }) => kind === 'comment') && !shapeProblem(inner, 'mysql') && !unclosed('mysql', inner)) {
    return undefined;
  }
  const message = 'MySQL runs what this comment holds, and that reaches beyond one condition. Remove it.';
  return { ...sqlSyntax(token, message), code: 'not-a-condition' };
}
