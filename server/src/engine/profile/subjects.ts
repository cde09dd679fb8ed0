import type { Session } from '../../db/session';
import { columnOf, type Column } from '../load/columns';
import { incomingColumns } from '../load/overrides';
import { convertedValues, createStage, STAGE } from '../load/stage';
import { transfer, type Transfer, type Transferred } from '../load/transfer';
import type { ProfiledColumn, Subject } from './population';

/** The `wanted` columns that a target table has, with the types that they have there. */
export async function tableSubject(
  session: Session,
  table: string,
  wanted: { name: string; field: string }[],
): Promise<Subject> {
  const { rows } = await session.query<Column>(
    `select attname as name, format_type(atttypid, atttypmod) as type from pg_attribute
     where attrelid = $1::regclass and attnum > 0 and not attisdropped`,
    [table],
  );
  const types = new Map(rows.map(({ name, type }) => [name, type]));
  const columns = wanted.flatMap((column) => {
    const type = types.get(column.name);
    return type === undefined ? [] : [{ ...column, type }];
  });
  return subjectOf(table, columns);
}

export function subjectOf(table: string, columns: ProfiledColumn[]): Subject {
  return { table, columns, values: columns.map((column) => columnOf(undefined, column)) };
}

/** Reads all that the filter lets through into the stage, which goes when the transaction ends. */
export async function stagedSubject(job: Omit<Transfer, 'incoming'>): Promise<Transferred & { subject: Subject }> {
  const { script, plan } = job;
  const incoming = await incomingColumns(script, plan);
  await createStage(script, plan);
  const done = await transfer({ ...job, incoming }, STAGE);
  const columns = incoming.map((column, index) => ({
    ...column,
    field: plan.columns[index]?.field.name ?? column.name,
  }));
  const values = convertedValues(plan, incoming, incoming);
  return { ...done, subject: { table: STAGE, columns, values, rows: done.rows } };
}
