import { DatabaseFailure } from '../../../db/database-failure';
import type { Script } from '../../load/script';

/** The classes of SQLSTATE that blame the statement or the rows, and not the session or the server. */
const REFUSALS = /^(0A|22|23|2B|42|54)/;

/** Runs a statement that the sandbox can do without. Answers with the refusal, after which the transaction goes on. */
export async function attempt(script: Script, sql: string): Promise<DatabaseFailure | undefined> {
  await script.session.query('savepoint attempt');
  let refusal: DatabaseFailure | undefined;
  try {
    await script.run(sql);
  } catch (error) {
    if (!(error instanceof DatabaseFailure && REFUSALS.test(error.code ?? ''))) throw error;
    await script.session.query('rollback to attempt');
    refusal = error;
  }
  await script.session.query('release attempt');
  return refusal;
}
