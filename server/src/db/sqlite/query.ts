import type { Database, SQLiteValue } from 'node-sqlite3-wasm';
import { Failure } from '../../protocol/failure';
import type { QueryReport } from '../../protocol/jobs';
import { isToken, tokenizeIn, withoutComments } from '../../sql/tokens';
import { exactValues, valueName } from './read-statement';
import { shownValue } from './values';

/** Runs as a view, which can only read, and which names its columns even when they repeat or there is no row. */
export function runSelect(database: Database, sql: string): QueryReport {
  const code = withoutComments(tokenizeIn('sqlite', sql));
  if (!isToken(code[0], 'select', 'with', 'values')) {
    throw new Failure('It is read-only here. Write a SELECT; for a pragma, select from pragma_NAME.');
  }
  if (code.some((token, index) => isToken(code[index - 1], ';') && !isToken(token, ';'))) {
    throw new Failure('A query is one statement. Run the others one by one.');
  }
  database.run(`create temp view tidemark_query as ${sql}`);
  const columns = database.all(`select name from pragma_table_info('tidemark_query')`).map(({ name }) => String(name));
  // With an offset, SQLite works out each value once, though `exactValues` names it several times.
  const rows = database
    .all(`select ${exactValues(columns)} from (select * from tidemark_query limit -1 offset 0)`)
    .map((row) => columns.map((_, index) => shownValue(row[valueName(index)] as SQLiteValue)));
  return { columns, rows, rowCount: rows.length };
}
