import { DatabaseFailure } from '../../db/common/database-failure';
import { convert, converts } from './casts';
import { columnOf, type Column } from './columns';
import type { Script } from './script';

/** A sentence on a value of `column` that `type` cannot hold unaltered; undefined when all fit. */
export async function findCastError(
  script: Script,
  table: string,
  column: Column,
  type: string,
  timezone: string,
): Promise<string | undefined> {
  const value = columnOf(undefined, column);
  await script.ask('savepoint cast_error');
  try {
    const row = await script.ask(
      `select left(${value}::text, 80) as value, left(${convert(value, column.type, type, timezone)}::text, 80) as result
       from ${table} where not (${converts(value, column.type, type, timezone)}) limit 1`,
    );
    await script.ask('release savepoint cast_error');
    return row && `"${row.value}" would become "${row.result}".`;
  } catch (error) {
    if (!(error instanceof DatabaseFailure && error.code?.startsWith('22'))) throw error;
    await script.ask('rollback to savepoint cast_error');
    return error.message;
  }
}
