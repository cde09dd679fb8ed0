import { DatabaseFailure } from '../../db/database-failure';
import { Failure } from '../../protocol/failure';
import { convert, converts } from './casts';
import { columnOf, type Column } from './columns';
import type { LoadPlan } from './plan';
import type { Script } from './script';

/** The columns that the load brings, each with its own type or the one that the catalog's `type` asks for. */
export async function incomingColumns(script: Script, plan: LoadPlan): Promise<Column[]> {
  const columns: Column[] = [];
  for (const { name, field, override } of plan.columns) {
    columns.push({ name, type: override === undefined ? field.targetType : await spell(script, name, override) });
  }
  return columns;
}

/** A sentence on a value of `column` that `type` cannot hold unaltered; undefined when all fit. */
export async function findMisfit(
  script: Script,
  table: string,
  column: Column,
  type: string,
  timezone: string,
): Promise<string | undefined> {
  const value = columnOf(undefined, column);
  await script.ask('savepoint misfit');
  try {
    const row = await script.ask(
      `select left(${value}::text, 80) as value, left(${convert(value, column.type, type, timezone)}::text, 80) as result
       from ${table} where not (${converts(value, column.type, type, timezone)}) limit 1`,
    );
    await script.ask('release savepoint misfit');
    return row && `"${row.value}" would become "${row.result}".`;
  } catch (error) {
    if (!(error instanceof DatabaseFailure && error.code?.startsWith('22'))) throw error;
    await script.ask('rollback to savepoint misfit');
    return error.message;
  }
}

/** The target's own spelling of a type, which only a real column gives with its length or precision. */
async function spell(script: Script, field: string, type: string): Promise<string> {
  if (!(await script.ask('select to_regtype($1) as found', [type]))?.found) {
    throw new Failure(
      `Field "${field}" is given the type "${type}", which the target does not have. Correct its "type".`,
    );
  }
  await script.ask(`create temporary table tidemark_type (value ${type})`);
  const row = await script.ask(
    `select format_type(atttypid, atttypmod) as type from pg_attribute
     where attrelid = 'pg_temp.tidemark_type'::regclass and attnum = 1`,
  );
  await script.ask('drop table pg_temp.tidemark_type');
  return row?.type ?? type;
}
