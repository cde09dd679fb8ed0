/** A query object's text: one statement that only reads, and that can stand in brackets as a table. */
import { sqlSyntax, type Dialect, type Filter, type FilterProblem } from './filter';
import { foldName } from './find-field';
import { placeholder, unclosed } from './loose-filter';
import { misspeltParameter } from './misspelt-parameter';
import { parametersOf, quotedParameters, textProblem } from './parse-filter';
import { postgresQueryProblem } from './postgres-filter';
import type { Token } from './token-patterns';
import { isToken, tokenizeIn, withoutComments } from './tokens';

/** Is bound as a filter is, which gives it its brackets. Its text has no closing semicolon. */
export type Query = Filter;

const MAX_BRACKETS = 200;

/** These change something that no rollback undoes, or read by a text that can't be checked. */
const REFUSED_CALLS: Record<Dialect, RegExp> = {
  postgres: /^(set_config|nextval|setval|dblink\w*|crosstab\d?|connectby|xpath_table|\w+_to_xml\w*)$/,
  mysql: /^(nextval|setval|get_lock|release_lock|release_all_locks|load_file|sys_exec|sys_eval|spider_\w+)$/i,
  sqlite: /^(load_extension|pragma_optimize)$/i,
};

export function parseQuery(written: string, dialect: Dialect): Query {
  const tooLarge = textProblem(written, 'query');
  if (tooLarge) return { text: written, dialect, fields: [], parameters: [], problems: [tooLarge] };
  const readings = dialect === 'postgres' ? (['parameters', 'quotes'] as const) : (['parameters'] as const);
  let first: Query | undefined;
  for (const pairedTags of readings) {
    const query = read(written, dialect, tokenizeIn(dialect, written, pairedTags));
    if (query.problems.every(({ severity }) => severity !== 'error')) return query;
    first ??= query;
  }
  return first ?? read(written, dialect, []);
}

function read(written: string, dialect: Dialect, all: Token[]): Query {
  const code = withoutComments(all);
  while (isToken(code.at(-1), ';')) code.pop();
  const text = written.slice(0, code.at(-1)?.end ?? 0);
  const problem =
    (dialect === 'mysql' ? executableComment(all) : undefined) ??
    shapeProblem(code, written) ??
    code.map((_, at) => effectProblem(code, at, dialect)).find(Boolean) ??
    misspeltParameter(code) ??
    (dialect === 'postgres'
      ? postgresQueryProblem(text, code)
      : (unclosed(dialect, code, 'query') ?? placeholder(dialect, code, 'query')));
  const quoted = code.flatMap((token) => quotedParameters(token, dialect));
  return { text, dialect, fields: [], parameters: parametersOf(code), problems: problem ? [problem] : quoted };
}

export function notAQuery({ start, end }: Pick<Token, 'start' | 'end'>, message: string): FilterProblem {
  return { code: 'invalid-query', severity: 'error', message, start, end };
}

function executableComment(tokens: Token[]): FilterProblem | undefined {
  const comment = tokens.find(({ kind, text }) => kind === 'comment' && /^\/\*M?!/i.test(text));
  return comment && notAQuery(comment, 'MySQL runs what this comment holds. Write it as plain SQL, or remove it.');
}

function shapeProblem(code: Token[], text: string): FilterProblem | undefined {
  const first = code.find((token) => !isToken(token, '('));
  if (!first) return notAQuery({ start: 0, end: text.length }, 'The query is empty. Write a SELECT.');
  if (!isToken(first, 'select', 'with', 'values', 'table')) {
    return notAQuery(first, 'A query only reads. Start it with SELECT or WITH.');
  }
  let depth = 0;
  for (const token of code) {
    if (isToken(token, ';')) return notAQuery(token, 'A query is one statement. Remove this ";" and what follows it.');
    depth += Number(isToken(token, '(')) - Number(isToken(token, ')'));
    if (depth < 0) return sqlSyntax(token, 'This ")" closes nothing. Remove it.');
    if (depth > MAX_BRACKETS) return notAQuery(token, `The query is over ${MAX_BRACKETS} brackets deep. Simplify it.`);
  }
  return undefined;
}

function effectProblem(code: Token[], at: number, dialect: Dialect): FilterProblem | undefined {
  const [before, token, next] = [code[at - 1], code[at], code[at + 1]];
  if (!token) return undefined;
  const refused = (what: string): FilterProblem =>
    notAQuery(token, `A query only reads, so it can't ${what}. Remove that.`);
  if (/^u&"/i.test(token.text)) return notAQuery(token, 'Write this name without Unicode escapes.');
  const name = nameOf(token, dialect);
  if (name !== undefined && isToken(next, '(') && REFUSED_CALLS[dialect].test(name)) return refused(`call ${name}()`);
  if (dialect === 'mysql' && isToken(token, ':=')) return refused('set a variable');
  if (isToken(before, '.', 'as')) return undefined;
  if (isToken(token, 'into')) return refused('have INTO');
  if (isToken(token, 'for') && isToken(next, 'update', 'share', 'no', 'key')) return refused('lock rows');
  if (dialect === 'postgres') return undefined;
  if (isToken(token, 'lock') && isToken(next, 'in')) return refused('lock rows');
  if (isToken(token, 'next') && isToken(next, 'value') && isToken(code[at + 2], 'for'))
    return refused('move a sequence');
  return isToken(token, 'update', 'delete', 'procedure') ? refused(`have ${token.text.toUpperCase()}`) : undefined;
}

/** The name that a word or a quoted name stands for. */
export function nameOf({ kind, text }: Token, dialect: Dialect): string | undefined {
  if (kind === 'word') return dialect === 'postgres' ? foldName(text) : text;
  if (kind !== 'quotedName') return undefined;
  const quote = text.charAt(0);
  return text
    .slice(1)
    .replace(/["'`\]]$/, '')
    .replaceAll(quote + quote, quote);
}

/** Every name in a statement; those before a bracket; and those after a dot, as PostgreSQL reads `x.f` as `f(x)`. */
export function namesIn(sql: string, dialect: Dialect): Record<'all' | 'called' | 'dotted', string[]> {
  const code = withoutComments(tokenizeIn(dialect, sql, 'quotes'));
  const names = (keep: (at: number) => boolean): string[] => [
    ...new Set(code.flatMap((token, at) => (keep(at) ? (nameOf(token, dialect) ?? []) : []))),
  ];
  return {
    all: names(() => true),
    called: names((at) => isToken(code[at + 1], '(')),
    dotted: names((at) => isToken(code[at - 1], '.')),
  };
}
