/** Asks the server for the views and functions that a query goes through. It shows only what the login may see. */
import { nameOf, namesIn } from '../../sql/parse-query';
import { isToken, tokenizeIn } from '../../sql/tokens';
import type { Dependencies, ViewText } from '../../sql/trace-query';
import { callsIn, readingFunctions, type Routine } from '../common/reading-functions';
import type { Value } from '../common/session';
import type { Connection } from './connection';
import { quoteText } from './quote';

const VIEWS = `select table_name as name, view_definition as text
  from information_schema.views where table_schema = database()`;

const ROUTINES = `select routine_name as name, nullif(routine_definition, '') as body
  from information_schema.routines where routine_type = 'FUNCTION'`;

const NO_TEXT = 'whose text this login may not see without SHOW VIEW';

export async function dependenciesOf(connection: Connection, sql: string): Promise<Dependencies> {
  const all = await connection.run<{ name: string; text: Value }>(VIEWS);
  const views = new Set<ViewText>();
  const names = new Set(lowered(namesIn(sql, 'mysql').all));
  for (const wanted of names) {
    for (const { name, text } of all.filter((view) => view.name.toLowerCase() === wanted)) {
      views.add(text ? { name, text } : { name, whyNot: NO_TEXT });
      lowered(namesIn(text ?? '', 'mysql').all).forEach((it) => names.add(it));
    }
  }
  const texts = [...views].flatMap(({ text }) => text ?? []);
  const stored = await connection.run<Routine>(ROUTINES);
  // A view runs as its definer, so it can call a function that this login does not see at all.
  const seen = new Set(lowered(stored.map(({ name }) => name)));
  const unseen = texts.flatMap(quotedCalls).filter((name) => !seen.has(name.toLowerCase()));
  const routines = [...stored, ...unseen.map((name) => ({ name, body: null }))];
  const functions = await readingFunctions(
    [sql, ...texts].flatMap((text) => callsIn(text, 'mysql')),
    'mysql',
    (wanted) => routines.filter(({ name }) => lowered(wanted).includes(name.toLowerCase())),
  );
  return { views: [...views], functions, qualified: await followedTables(connection, [sql, ...texts]) };
}

/** In a view's text, the server quotes the name of a stored function and not that of a built-in one. */
function quotedCalls(text: string): string[] {
  // It was made with `sql_quote_show_create` off.
  if (/ AS [^`]/.test(text)) return callsIn(text, 'mysql');
  const tokens = tokenizeIn('mysql', text);
  return tokens.flatMap((token, at) =>
    token.kind === 'quotedName' && isToken(tokens[at + 1], '(') ? (nameOf(token, 'mysql') ?? []) : [],
  );
}

/** Another database's view could read this one's tables. */
async function followedTables(connection: Connection, texts: string[]): Promise<Dependencies['qualified']> {
  const names = new Set(texts.flatMap((text) => namesIn(text, 'mysql').dotted));
  if (names.size === 0) return [];
  return connection.run<{ schema: string; name: string }>(
    `select table_schema as \`schema\`, table_name as name from information_schema.tables
     where table_name in (${[...names].map(quoteText).join(', ')}) and (table_schema = database() or table_type <> 'VIEW')`,
  );
}

function lowered(names: string[]): string[] {
  return names.map((name) => name.toLowerCase());
}
