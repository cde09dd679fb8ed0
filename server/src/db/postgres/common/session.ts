import { DatabaseFailure } from '../../common/database-failure';
import type { CopyDestination, QueryOptions, Result, Session, Value } from '../../common/session';
import { abandon, resultOf, type Connection } from './connection';
import { inDoubtFailure } from '../../common/connection-failures';

/** A session over either kind of connection; they differ only in how rows are copied. */
export function sessionOver(
  connection: Connection,
  copy: Pick<Session, 'copyFormat' | 'version' | 'encoding' | 'server' | 'copyIn' | 'copyOut'>,
): Session {
  return {
    ...copy,
    get usable(): boolean {
      return connection.usable;
    },
    async query<Row>(sql: string, parameters?: Value[], options?: QueryOptions): Promise<Result<Row>> {
      return resultOf<Row>(await connection.run(sql, parameters, options));
    },
    transaction: (work, options) => transaction(connection, work, options?.rollBack ?? false),
    identity: () => connection.identity(),
    close: () => connection.close(),
  };
}

export function copyInStatement({ table, columns, format, freeze }: CopyDestination, from: string): string {
  const list = columns.length > 0 ? ` (${columns.join(', ')})` : '';
  return `copy ${table}${list} from ${from} (format ${format}${freeze ? ', freeze' : ''})`;
}

export function copyOutStatement(select: string, options: string): string {
  return `copy (${select}\n) to stdout (${options})`;
}

export async function transaction<T>(connection: Connection, work: () => Promise<T>, rollBack = false): Promise<T> {
  // PostgreSQL would only warn, and the inner COMMIT would then commit half of the outer work.
  if (connection.inTransaction) throw new Error(`Connection "${connection.name}" is already in a transaction.`);
  await connection.runAll('begin isolation level read committed');
  let result: T;
  try {
    result = await work();
  } catch (error) {
    await abandon(connection);
    throw error;
  }
  const { command } = await connection.runAll(rollBack ? 'rollback' : 'commit').catch((error: unknown) => {
    throw !rollBack && !connection.usable && error instanceof DatabaseFailure ? inDoubtFailure(error) : error;
  });
  if (!rollBack && command !== 'COMMIT') {
    const cause = 'the transaction was rolled back, because one of its statements had failed';
    throw new DatabaseFailure(`Connection "${connection.name}": ${cause}. Nothing was written.`, '25P02');
  }
  return result;
}
