/** SQLite keeps a generated column's expression only in the text that made its table. */
import type { Database } from 'node-sqlite3-wasm';
import { isToken, tokenizeIn, withoutComments } from '../../sql/tokens';
import { select } from './select';

/** By the column's place in the table. Columns come before constraints in that text, added ones too. */
export function generatingExpressions(database: Database, table: string): Map<number, string> {
  const [{ sql } = { sql: '' }] = select<{ sql: string }>(
    database,
    `select sql from sqlite_schema where type = 'table' and name = ?`,
    table,
  );
  const expressions = new Map<number, string>();
  const tokens = withoutComments(tokenizeIn('sqlite', sql));
  let [depth, place] = [0, 0];
  let start: number | undefined;
  for (const [at, token] of tokens.entries()) {
    if (depth === 1 && isToken(token, ',')) place++;
    if (isToken(token, '(') && ++depth === 2) start = isToken(tokens[at - 1], 'as') ? token.end : undefined;
    if (isToken(token, ')') && --depth === 1 && start !== undefined)
      expressions.set(place, sql.slice(start, token.start));
  }
  return expressions;
}
