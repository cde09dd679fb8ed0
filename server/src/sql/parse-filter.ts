import { shapeProblem } from './condition-shape';
import { sqlSyntax, type Dialect, type Filter, type FilterProblem, type Parsed } from './filter';
import { parseLooseCondition } from './loose-filter';
import {
  GrammarNotLoaded,
  loadPostgresGrammar,
  parsePostgresCondition,
  postgresScriptProblem,
} from './postgres-filter';
import type { Token } from './token-patterns';
import { parametersIn, tokenizeIn, withoutComments, type PairedTags } from './tokens';

const MAX_LENGTH = 100_000;

/** Must have finished before `parseFilter` is called. Calling it again costs nothing. */
export function loadFilterParser(): Promise<void> {
  return loadPostgresGrammar();
}

/** Runs `work`, which has no side effects, and loads the parser only if a filter turns out to need it. */
export async function withFilterParser<T>(work: () => T): Promise<T> {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof GrammarNotLoaded)) throw error;
    await loadFilterParser();
    return work();
  }
}

export function parseFilter(text: string, dialect: Dialect): Filter {
  const unreadable = textProblem(text);
  if (unreadable) return { text, dialect, fields: [], parameters: [], problems: [unreadable] };
  const filter = read(text, dialect, 'parameters');
  if (dialect !== 'postgres' || !firstError(filter)) return filter;
  // `$q$ some text $q$` is no condition with two parameters, but it is valid SQL with one string.
  const quoted = read(text, dialect, 'quotes');
  if (firstError(quoted)) return filter;
  const kept = new Set(quoted.parameters.map(({ start }) => start));
  const opener = filter.parameters.find(({ start }) => !kept.has(start));
  if (opener) {
    const { name, start, end } = opener;
    const message = `$${name}$ opens a string here. If it is meant as a parameter, write $${name} and check the SQL after it.`;
    quoted.problems.push({ code: 'quoted-parameter', severity: 'warning', message, start, end });
  }
  return quoted;
}

/** Where the dialect is not known: the reading that finds the least wrong. */
export function parseInAnyDialect(text: string): Filter {
  const postgres = parseFilter(text, 'postgres');
  if (!firstError(postgres)) return postgres;
  const others = [parseFilter(text, 'mysql'), parseFilter(text, 'sqlite')].filter((filter) => !firstError(filter));
  const isSure = ({ problems }: Filter): boolean => problems.every(({ code }) => code !== 'sql-syntax');
  if (others.length === 0) return postgres;
  // PostgreSQL's account of the mistake is the most exact, but another database may accept the text.
  const doubts = postgres.problems.map((problem): FilterProblem => ({ ...problem, severity: 'warning' }));
  return others.find(isSure) ?? { ...postgres, problems: doubts };
}

/** PostgreSQL statements, in which a pair of `$tag$` is always a string. */
export function parseScript(text: string): Pick<Filter, 'parameters' | 'problems'> {
  const code = withoutComments(tokenizeIn('postgres', text, 'quotes'));
  const empty = sqlSyntax({ start: 0, end: text.length }, 'There is no statement here. Write one.');
  const problem = code.length === 0 ? empty : (nulProblem(text) ?? postgresScriptProblem(text, code));
  return { parameters: parametersOf(code), problems: problem ? [problem] : [] };
}

export function parametersOf(code: Token[]): Filter['parameters'] {
  return code.flatMap((token) => (token.kind === 'parameter' ? parametersIn(token.text, token.start) : []));
}

export function firstError(filter: Filter): FilterProblem | undefined {
  return filter.problems.find(({ severity }) => severity === 'error');
}

function read(text: string, dialect: Dialect, pairedTags: PairedTags): Filter {
  const tokens = tokenizeIn(dialect, text, pairedTags);
  const code = withoutComments(tokens);
  const problem = code.length === 0 ? emptyProblem(text) : shapeProblem(code, dialect);
  const parse = (): Parsed =>
    dialect === 'postgres' ? parsePostgresCondition(text, code) : parseLooseCondition(dialect, tokens, code);
  const parsed = problem ? { problem } : parse();
  const systemNames = parsed.fields?.filter(({ system }) => system) ?? [];
  return {
    text,
    dialect,
    fields: parsed.fields?.filter(({ system }) => !system) ?? [],
    ...(systemNames.length > 0 && { systemNames }),
    parameters: parametersOf(code),
    problems: [
      ...(parsed.problem ? [parsed.problem] : []),
      ...tokens.flatMap((token) => quotedParameters(token, dialect)),
    ],
  };
}

export function textProblem(text: string, what = 'filter'): FilterProblem | undefined {
  if (text.length > MAX_LENGTH) {
    const message = `The ${what} is longer than ${MAX_LENGTH} characters. Put long lists in a parameter or a table.`;
    return { code: 'filter-too-large', severity: 'error', message, start: 0, end: text.length };
  }
  return nulProblem(text);
}

function nulProblem(text: string): FilterProblem | undefined {
  const start = text.indexOf('\0');
  if (start < 0) return undefined;
  const message = "SQL can't hold a NUL character. Remove it.";
  return sqlSyntax({ start, end: start + 1 }, message);
}

function emptyProblem(text: string): FilterProblem {
  const message = 'The filter is empty. Write a condition, or remove the filter.';
  return sqlSyntax({ start: 0, end: text.length }, message);
}

export function quotedParameters(token: Token, dialect: Dialect): FilterProblem[] {
  if (token.kind !== 'string' && token.kind !== 'quotedName' && token.kind !== 'comment') return [];
  const tag = /^\$[^$]*\$/.exec(token.text)?.[0] ?? '';
  const content = token.text.slice(tag.length, token.text.length - tag.length);
  const advice =
    token.kind === 'comment'
      ? 'a comment, so it is not filled in. Move it out to use its value.'
      : `quotes, so it is not filled in. To use its value, leave the quotes out, and join it to other text with ${dialect === 'mysql' ? 'concat()' : '||'}.`;
  return parametersIn(content, token.start + tag.length).map(({ name, start, end }) => ({
    code: 'quoted-parameter',
    severity: 'warning',
    message: `$${name} is inside ${advice}`,
    start,
    end,
  }));
}
