import type { Database } from 'node-sqlite3-wasm';
import { isToken, tokenizeIn } from '../../sql/tokens';
import type { ViewText } from '../../sql/trace-query';
import { select } from './select';

/** A full-text table can keep its text in another table, or list another's words. */
const SHOWS_ANOTHER = /\bcontent\s*=\s*(?!\s|''|"")|\busing\s+(fts5vocab|fts4aux)\b/i;

/** All that show other tables' values. A SQLite file has no functions of its own. */
export function viewTexts(database: Database): ViewText[] {
  const stored = select<{ name: string; type: string; sql: string }>(
    database,
    `select name, type, sql from sqlite_schema where type = 'view' or sql like 'create virtual table%'`,
  );
  return stored.flatMap(({ name, type, sql }): ViewText | [] => {
    if (type !== 'view') return SHOWS_ANOTHER.test(sql) ? { name, whyNot: "which shows another table's text" } : [];
    return { name, text: sql.slice(tokenizeIn('sqlite', sql).find((token) => isToken(token, 'as'))?.end) };
  });
}
