import { Failure } from '../../../protocol/failure';
import { DatabaseFailure } from '../../common/database-failure';
import { abandon, type Answer } from '../common/connection';
import { controlsTransaction, type Statement } from '../common/script';
import { transaction } from '../common/session';
import { pinStatement, TARGET_SETTINGS } from '../common/settings';
import { BLOB_FILE } from './copy-in';
import type { EmbeddedConnection } from './embedded-connection';

/** All or nothing, unless the script has transactions of its own. Answers for its last statement. */
export async function runScript(connection: EmbeddedConnection, statements: Statement[]): Promise<Answer | undefined> {
  const runEach = async (): Promise<Answer | undefined> => {
    let answer: Answer | undefined;
    for (const statement of statements) answer = await run(connection, statement, statements.length > 1);
    return answer;
  };
  try {
    await connection.runAll('reset search_path');
    // A lone statement is atomic as it is, and may be one that refuses a transaction, such as VACUUM.
    const wrap = statements.length > 1 && !statements.some(controlsTransaction);
    const answer = await (wrap ? transaction(connection, runEach) : runEach());
    if (!connection.inTransaction) return answer;
    throw new Failure('The script left a transaction open, so that one was rolled back. End it with COMMIT.');
  } finally {
    // Others in this process may share the session.
    await abandon(connection, `rollback; reset session authorization; reset all; ${pinStatement(TARGET_SETTINGS)}`);
  }
}

async function run(connection: EmbeddedConnection, statement: Statement, nameLine: boolean): Promise<Answer> {
  const { sql, input, line } = statement;
  try {
    if (!input) return await connection.run(sql);
    const copy = sql.slice(0, input.at) + sql.slice(input.at).replace(/^\w+/, BLOB_FILE);
    return await connection.ask({ type: 'copyIn', sql: copy, rows: Buffer.from(input.rows) });
  } catch (error) {
    if (!nameLine || !connection.usable || !(error instanceof DatabaseFailure)) throw error;
    throw new DatabaseFailure(`${error.message} The statement starts on line ${line}.`, error.code, { cause: error });
  }
}
