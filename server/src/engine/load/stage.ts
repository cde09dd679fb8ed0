import type { Reading } from '../../db/source';
import { quoteName } from '../../sql/quote';
import { cast } from './casts';
import { columnDefinitions, columnList, columnOf, type Column } from './columns';
import type { LoadPlan } from './plan';
import type { Script } from './script';

export const STAGE = 'pg_temp.tidemark_stage';

/** The columns as the source sends them. */
export function columnsAsRead(plan: LoadPlan): Column[] {
  return plan.columns.map(({ name, field }) => ({ name, type: field.targetType }));
}

export async function createStage(script: Script, plan: LoadPlan): Promise<void> {
  await script.run(`create temporary table ${STAGE} (${columnDefinitions(columnsAsRead(plan))}) on commit drop`);
}

/** Streams the rows into the stage, or into a table that this transaction made. Answers with their number. */
export function copyRows(script: Script, plan: LoadPlan, table: string, reading: Reading): Promise<number> {
  const { format, data } = reading;
  script.statements.push(`-- from the source:\n${reading.statement}`);
  script.statements.push(`copy ${table} (${columnList(plan.columns)}) from stdin (format ${format})`);
  const columns = plan.columns.map((column) => quoteName(column.name));
  return script.session.copyIn({ table, columns, format, freeze: table !== STAGE }, data);
}

/** The staged rows with the types that they get in the target: a table or a bracketed query, to be given an alias. */
export function stagedRows(plan: LoadPlan, incoming: Column[], target: Column[]): string {
  let converted = false;
  const values = columnsAsRead(plan).map((column, index) => {
    const [asked, stored] = [incoming[index]?.type ?? column.type, target[index]?.type ?? column.type];
    const name = columnOf(undefined, column);
    const value = cast(cast(name, column.type, asked, plan.timezone), asked, stored, plan.timezone);
    converted ||= value !== name;
    return value === name ? name : `${value} as ${name}`;
  });
  return converted ? `(select ${values.join(', ')} from ${STAGE})` : STAGE;
}
