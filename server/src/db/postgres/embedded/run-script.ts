import { Failure } from '../../../protocol/failure';
import { DatabaseFailure } from '../../common/database-failure';
import type { TakeRows } from '../../common/query-rows';
import { abandon, type Answer } from '../common/connection';
import { controlsTransaction, type Statement } from '../common/script';
import { transaction } from '../common/session';
import { pinStatement, TARGET_SETTINGS } from '../common/settings';
import { BLOB_FILE } from './copy-in';
import type { EmbeddedConnection } from './embedded-connection';
import { receiveRows, type RowOutlet } from './row-channel';

const READS = ['select', 'with', 'values', 'table'];
const WRITES = ['insert', 'update', 'delete', 'merge', 'into'];

/**
 * All or nothing, unless the script has transactions of its own. Gives the rows and the count of its last statement.
 * Where `take` fails, a script that writes still runs to its end, so that what it does never depends on who reads.
 */
export async function runScript(
  connection: EmbeddedConnection,
  statements: Statement[],
  take: TakeRows,
): Promise<number> {
  let refusal: { error: unknown } | undefined;
  const offer: TakeRows = async (batch) => {
    if (refusal) return;
    await take(batch).catch((error: unknown) => {
      refusal = { error };
      if (statements.every(onlyReads)) connection.cancel();
    });
  };
  const answer = await runWhole(connection, statements, offer).catch((error: unknown) => {
    throw refusal && statements.every(onlyReads) ? refusal.error : error;
  });
  if (refusal) throw refusal.error;
  if (answer) await take({ columns: answer.columns, rows: answer.rows });
  return answer?.count ?? 0;
}

/** By its words. What a function writes is rolled back with the statement. */
function onlyReads({ sql, words }: Statement): boolean {
  const all = sql.toLowerCase().split(/\W+/);
  return READS.includes(words[0] ?? 'select') && !WRITES.some((word) => all.includes(word));
}

async function runWhole(
  connection: EmbeddedConnection,
  statements: Statement[],
  take: TakeRows,
): Promise<Answer | undefined> {
  const runEach = async (): Promise<Answer | undefined> => {
    let answer: Answer | undefined;
    for (const statement of statements) {
      answer = await run(
        connection,
        statement,
        statements.length > 1,
        statement === statements.at(-1) ? take : undefined,
      );
    }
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

async function run(
  connection: EmbeddedConnection,
  statement: Statement,
  nameLine: boolean,
  take?: TakeRows,
): Promise<Answer> {
  const { sql, input, line } = statement;
  try {
    const stream = (outlet?: RowOutlet): Promise<Answer> => connection.ask({ type: 'stream', sql, outlet });
    if (!input) return await (take ? receiveRows(stream, take) : stream());
    const copy = sql.slice(0, input.at) + sql.slice(input.at).replace(/^\w+/, BLOB_FILE);
    return await connection.ask({ type: 'copyIn', sql: copy, rows: Buffer.from(input.rows) });
  } catch (error) {
    if (!nameLine || !connection.usable || !(error instanceof DatabaseFailure)) throw error;
    throw new DatabaseFailure(`${error.message} The statement starts on line ${line}.`, error.code, { cause: error });
  }
}
