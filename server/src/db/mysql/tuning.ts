/** A user's own statements and settings. Neither may write, or respell a value. */
import { Failure } from '../../protocol/failure';
import type { Token } from '../../sql/token-patterns';
import { tokenizeIn, withoutComments } from '../../sql/tokens';
import { hintSettings, type Hint } from '../common/hints';
import type { Connection } from './connection';
import { quoteName, quoteText } from './quote';
import { pinValueSettings } from './settings';

const READING = /^(set|select|do)$/i;
/** What a read-only transaction does not stop, what ends it, and comments that the server runs. */
const BEYOND_SESSION =
  /\b(global|persist|persist_only|password|statement|transaction|autocommit|outfile|dumpfile|default\s+role)\b|_read_only|\/\*M?!/i;

export async function runPrescript(connection: Connection, prescript: string): Promise<void> {
  const statements = splitStatements(prescript);
  await connection.run('start transaction read only');
  for (const statement of statements) await connection.run(statement);
  await connection.run('rollback');
  await pinValueSettings(connection);
}

export async function applyHints(connection: Connection, hints: Hint[] | undefined): Promise<void> {
  const settings = hintSettings(hints);
  for (const [index, [name, value]] of settings.entries()) {
    if (BEYOND_SESSION.test(name)) throw new Failure(`A hint can't set ${name}, as a source is only read. Remove it.`);
    const literal = /^-?\d+(\.\d+)?$/.test(value) ? value : quoteText(value);
    await connection.run(`set @tidemark_${index} = @@session.${quoteName(name)}`);
    await connection.run(`set session ${quoteName(name)} = ${literal}`);
  }
  if (settings.length > 0) await pinValueSettings(connection);
}

export async function undoHints(connection: Connection, hints: Hint[] | undefined): Promise<void> {
  for (const [index, [name]] of hintSettings(hints).entries()) {
    await connection.run(`set session ${quoteName(name)} = @tidemark_${index}`);
  }
}

function splitStatements(script: string): string[] {
  const groups: Token[][] = [[]];
  for (const token of withoutComments(tokenizeIn('mysql', script))) {
    if (token.text === ';') groups.push([]);
    else groups.at(-1)?.push(token);
  }
  return groups.flatMap((tokens) => {
    const [first] = tokens;
    if (!first) return [];
    const statement = script.slice(first.start, tokens.at(-1)?.end);
    if (READING.test(first.text) && !BEYOND_SESSION.test(statement)) return statement;
    throw new Failure(
      `A source is only read, so its prescript can SELECT, DO and SET the session's variables. Remove "${statement}".`,
    );
  });
}
