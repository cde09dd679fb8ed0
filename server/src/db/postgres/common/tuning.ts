/** A user's own statements and settings, on either side. Neither may end the transaction or respell a value. */
import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import { hintSettings, type Hint } from '../../common/hints';
import { controlsTransaction, splitScript } from './script';
import { pinStatement, TARGET_SETTINGS, VALUE_SETTINGS } from './settings';

type RunStatement = (sql: string) => Promise<unknown>;

export async function runPrescript(run: RunStatement, prescript: string | undefined): Promise<void> {
  if (!prescript?.trim()) return;
  const statements = splitScript(prescript);
  const refused = statements.find((statement) => controlsTransaction(statement) || statement.input);
  if (refused) {
    const word = refused.words[0]?.toUpperCase();
    throw new Failure(
      `A prescript runs inside its schema's transaction. Remove the ${word} on its line ${refused.line}.`,
    );
  }
  for (const { sql } of statements) await run(sql);
  await run(pinStatement(VALUE_SETTINGS));
}

/** The settings last until the transaction ends, or is rolled back to an earlier savepoint. */
export async function applyHints(run: RunStatement, hints: Hint[] | undefined): Promise<void> {
  const pinned = new Set(Object.keys(VALUE_SETTINGS).map((name) => name.toLowerCase()));
  for (const [name, value] of hintSettings(hints)) {
    if (pinned.has(name.toLowerCase())) {
      throw new Failure(`A hint can't set ${name}, which could alter the values that are copied. Remove it.`);
    }
    await run(`select pg_catalog.set_config(${quoteText(name)}, ${quoteText(value)}, true)`);
  }
}

/** A committed `SET` of a user's would outlast its work, in a session that an embedded database shares. */
export async function resetSession(run: RunStatement): Promise<void> {
  for (const sql of ['reset role', 'reset all', pinStatement(TARGET_SETTINGS)]) await run(sql);
}
