import { columnFor } from '../../catalog/model/target-names';
import type { FieldMetadata } from '../../db/common/metadata';
import type { Reading } from '../../db/common/source';
import { quoteName } from '../../sql/quote';
import { cast, convert } from '../target/casts';
import { columnDefinitions, columnList, columnOf, type Column } from '../target/columns';
import type { Script } from '../target/script';
import { isFile, type LoadPlan } from './plan';

export const STAGE = 'pg_temp.tidemark_stage';
/** Where in its file a staged row was. */
export const POSITION = '_tidemark_position';

/** The loaded columns as the source sends them. */
export function columnsAsRead(plan: LoadPlan): Column[] {
  return plan.columns.map(({ name, field }) => ({ name, type: field.targetType }));
}

/** Whether rows can be rejected or filtered out in the target, for which they have to be staged. */
export function needsStage(plan: LoadPlan): boolean {
  if (plan.range) return true;
  return plan.columns.some(({ override }) => override !== undefined) || (isFile(plan) && plan.condition !== undefined);
}

/** Whether the source says where each row is, in case the target rejects it. */
export function hasPositions(plan: LoadPlan): boolean {
  return isFile(plan) && plan.columns.some(({ override }) => override !== undefined);
}

/** What the source sends: the loaded columns, then those that only serve to filter the rows. */
function columnsSent(plan: LoadPlan): Column[] {
  const asColumn = ({ name, targetType }: FieldMetadata): Column => ({
    name: columnFor(plan.object, name),
    type: targetType,
  });
  const position = hasPositions(plan) ? [{ name: POSITION, type: 'text' }] : [];
  return [...columnsAsRead(plan), ...plan.filterFields.map(asColumn), ...position];
}

export async function createStage(script: Script, plan: LoadPlan): Promise<void> {
  await script.run(`create temporary table ${STAGE} (${columnDefinitions(columnsSent(plan))}) on commit drop`);
}

/** Streams the rows into the stage, or into a table that this transaction made. Answers with their number. */
export function copyRows(
  script: Script,
  plan: LoadPlan,
  table: string,
  { format, data }: Pick<Reading, 'format' | 'data'>,
): Promise<number> {
  const sent = columnsSent(plan);
  script.statements.push(`copy ${table} (${columnList(sent)}) from stdin (format ${format})`);
  const columns = sent.map((column) => quoteName(column.name));
  return script.session.copyIn({ table, columns, format, freeze: table !== STAGE }, data);
}

/** The staged rows with the types that they get in the target: a table or a bracketed query, to be given an alias. */
export function stagedRows(plan: LoadPlan, incoming: Column[], target: Column[], stage = STAGE): string {
  const values = convertedValues(plan, incoming, target);
  const asSent = values.join(', ') === columnList(columnsSent(plan));
  return asSent ? stage : `(select ${values.join(', ')} from ${stage})`;
}

/** A select list that takes each loaded column from its type as read, through `incoming`, to `target`. */
export function convertedValues(plan: LoadPlan, incoming: Column[], target: Column[]): string[] {
  return columnsAsRead(plan).map((column, index) => {
    const [asked, stored] = [incoming[index]?.type ?? column.type, target[index]?.type ?? column.type];
    const name = columnOf(undefined, column);
    const value = cast(convert(name, column.type, asked, plan.timezone), asked, stored, plan.timezone);
    return value === name ? name : `${value} as ${name}`;
  });
}
