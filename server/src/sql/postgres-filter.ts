/** Checks a filter with PostgreSQL's own grammar. */
import { setFlagsFromString } from 'node:v8';
import type * as PgQuery from 'libpg-query';
import { sqlSyntax, tooDeep, type FieldReference, type FilterProblem, type Parsed } from './filter';
import { misspeltParameter } from './misspelt-parameter';
import { fieldOf, outerColumns } from './postgres-fields';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

const PREFIX = 'select where ';

const TIERING_BUDGET = { grammar: 1_000_000_000, usual: 1_800_000 };

let parser: typeof PgQuery | undefined;

export class GrammarNotLoaded extends Error {
  override message = 'loadFilterParser() must finish before this filter is parsed.';
}

export async function loadPostgresGrammar(): Promise<void> {
  if (parser) return;
  // V8 would optimise the grammar after its first use, and a command would wait a third of a second for that as it exits.
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET.grammar}`);
  try {
    // Importing the module starts compiling its WebAssembly, which a command without filters should not pay for.
    const loaded = await import('libpg-query');
    await loaded.loadModule();
    parser = loaded;
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET.usual}`);
  }
}

/** `code` is the filter's tokens without its comments. */
export function parsePostgresCondition(text: string, code: Token[]): Parsed {
  if (!parser) throw new GrammarNotLoaded();
  const misspelt = misspeltParameter(code);
  if (misspelt) return { problem: misspelt };
  const condition = withBlankValues(text, code);
  try {
    const columns = outerColumns(parser.parseSync(PREFIX + condition));
    return columns
      ? { fields: fieldsOf(columns, condition, code) }
      : { problem: tooDeep({ start: 0, end: text.length }) };
  } catch (error) {
    if (!(error instanceof parser.SqlError)) throw error;
    if (/^(stack depth limit|memory exhausted)/.test(error.message))
      return { problem: tooDeep({ start: 0, end: text.length }) };
    // An error's position counts code points.
    const position = Math.max(0, (error.sqlDetails?.cursorPosition ?? 0) - PREFIX.length);
    return { problem: syntaxProblem(error.message, Array.from(condition).slice(0, position).join('').length, code) };
  }
}

/** The parse tree of a valid condition that has no parameters. */
export function postgresConditionTree(condition: string): object {
  if (!parser) throw new GrammarNotLoaded();
  return parser.parseSync(PREFIX + condition);
}

/** The first thing in a script that its step could not run. `code` is its tokens without its comments. */
export function postgresScriptProblem(text: string, code: Token[]): FilterProblem | undefined {
  if (!parser) throw new GrammarNotLoaded();
  const script = withBlankValues(text, code);
  try {
    for (const { stmt = {}, stmt_location: bytes = 0 } of parser.parseSync(script).stmts ?? []) {
      const message = refusalOf(stmt as PgQuery.Node);
      if (message === undefined) continue;
      const offset = Buffer.from(script).subarray(0, bytes).toString().length;
      return sqlSyntax(code.find(({ end }) => end > offset) ?? { start: 0, end: text.length }, message);
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof parser.SqlError)) throw error;
    const offset = Array.from(script)
      .slice(0, error.sqlDetails?.cursorPosition ?? 0)
      .join('').length;
    return syntaxProblem(error.message, offset, code, 'statement');
  }
}

/** What keeps a text from being a SELECT that only reads. `code` is its tokens without its comments. */
export function postgresQueryProblem(text: string, code: Token[]): FilterProblem | undefined {
  if (!parser) throw new GrammarNotLoaded();
  const query = withBlankValues(text, code);
  try {
    const verb = /[{,]"(Insert|Update|Delete|Merge)Stmt":\{/.exec(JSON.stringify(parser.parseSync(query)))?.[1];
    if (verb === undefined) return undefined;
    const { start, end } = code.find((token) => isToken(token, verb.toLowerCase())) ?? { start: 0, end: text.length };
    const message = `A query only reads, so it can't have ${verb.toUpperCase()}. Remove that.`;
    return { code: 'invalid-query', severity: 'error', message, start, end };
  } catch (error) {
    if (error instanceof RangeError) return tooDeep({ start: 0, end: text.length });
    if (!(error instanceof parser.SqlError)) throw error;
    const before = Array.from(query).slice(0, error.sqlDetails?.cursorPosition ?? 0);
    return syntaxProblem(error.message, before.join('').length, code, 'query');
  }
}

function refusalOf(statement: PgQuery.Node): string | undefined {
  if ('TransactionStmt' in statement && !/SAVEPOINT|RELEASE|ROLLBACK_TO/.test(statement.TransactionStmt.kind ?? '')) {
    return 'The step is one transaction already. Remove this statement.';
  }
  return 'CopyStmt' in statement ? "A step can't run COPY. Use INSERT, or a `load` or `publish` step." : undefined;
}

/** Puts an empty literal of the same length where each parameter is, as binding will put its value. */
function withBlankValues(text: string, code: Token[]): string {
  let result = '';
  for (const token of code) {
    if (token.kind === 'parameter') result += text.slice(result.length, token.start) + "''".padEnd(token.text.length);
  }
  return result + text.slice(result.length);
}

function fieldsOf(columns: PgQuery.ColumnRef[], condition: string, code: Token[]): FieldReference[] {
  // A node's location counts UTF-8 bytes.
  const tokenAtByte = new Map<number | undefined, number>();
  let bytes = PREFIX.length;
  for (const [index, token] of code.entries()) {
    bytes += Buffer.byteLength(condition.slice(code[index - 1]?.start ?? 0, token.start));
    tokenAtByte.set(bytes, index);
  }
  return columns
    .flatMap((column) => fieldOf(column, code, tokenAtByte.get(column.location) ?? code.length) ?? [])
    .sort((a, b) => a.start - b.start);
}

function syntaxProblem(message: string, offset: number, code: Token[], what = 'condition'): FilterProblem {
  const token = code.find(({ end }) => end > offset);
  const span = token ?? code.at(-1) ?? { start: 0, end: 0 };
  const unterminated = /^unterminated (.*?) at or near/.exec(message)?.[1];
  if (unterminated) return sqlSyntax(token ?? { start: offset, end: offset + 2 }, `Close this ${unterminated}.`);
  if (!token) {
    const unclosed =
      code.filter((each) => isToken(each, '(')).length > code.filter((each) => isToken(each, ')')).length;
    return sqlSyntax(span, `The ${what} ends too soon. ${unclosed ? 'Add the missing ")".' : 'Complete it.'}`);
  }
  const cause = token.kind === 'parameter' ? `${token.text} is a value, and no value can stand here` : message;
  return sqlSyntax(span, `This is not valid SQL: ${cause}. Correct it here or just before.`);
}
