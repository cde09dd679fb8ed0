import type { Database, SQLiteValue } from 'node-sqlite3-wasm';
import { Failure } from '../../protocol/failure';
import { isToken, tokenizeIn, withoutComments } from '../../sql/tokens';
import { GatheredRows, type RowBatch } from '../common/query-rows';
import { LargeValues } from './large-values';
import { exactValues, valueName } from './read-statement';
import { shownValue } from './values';

/** Runs as a view, which can only read, and which names its columns even when they repeat or there is no row. */
export function* runSelect(database: Database, sql: string): Generator<RowBatch, undefined> {
  const code = withoutComments(tokenizeIn('sqlite', sql));
  if (!isToken(code[0], 'select', 'with', 'values')) {
    throw new Failure('It is read-only here. Write a SELECT; for a pragma, select from pragma_NAME.');
  }
  if (code.some((token, index) => isToken(code[index - 1], ';') && !isToken(token, ';'))) {
    throw new Failure('A query is one statement. Run the others one by one.');
  }
  database.run(`create temp view tidemark_query as ${sql}`);
  const columns = database.all(`select name from pragma_table_info('tidemark_query')`).map(({ name }) => String(name));
  const [large, gathered] = [new LargeValues(database), new GatheredRows()];
  // With an offset, SQLite works out each value once, though `exactValues` names it several times.
  const statement = database.prepare(
    `select ${exactValues(columns)} from (select * from tidemark_query limit -1 offset 0)`,
  );
  const names = columns.map((_, index) => valueName(index));
  for (const row of statement.iterate()) {
    gathered.add(names.map((name) => shownValue(large.take(row[name] as SQLiteValue))));
    if (gathered.isFull) yield { columns, rows: gathered.take() };
  }
  yield { columns, rows: gathered.take() };
}
