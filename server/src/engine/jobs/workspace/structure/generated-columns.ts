/** A column that the source computes is computed in the sandbox too, where that can be done. */
import { Failure } from '../../../../protocol/failure';
import { quoteName } from '../../../../sql/quote';
import { alterTable, tryAlterTable } from '../../../target/alter-table';
import { columnDefinitions } from '../../../target/columns';
import type { Script } from '../../../target/script';
import type { ColumnDesign, TableDesign } from './design';

const TRIAL = 'pg_temp.tidemark_generated';

const EXPRESSIONS = `select attname as name, pg_get_expr(adbin, adrelid) as expression from pg_attribute
  join pg_attrdef on adrelid = attrelid and adnum = attnum where attrelid = $1::regclass and attgenerated <> ''`;

async function expressionsOf(script: Script, table: string): Promise<Map<string, string>> {
  const { rows } = await script.session.query<{ name: string; expression: string }>(EXPRESSIONS, [table]);
  return new Map(rows.map(({ name, expression }) => [name, expression]));
}

/** By column, the expressions that work in the sandbox, as it spells them. */
export async function workingExpressions(script: Script, { columns }: TableDesign): Promise<Map<string, string>> {
  const wanted = columns.filter(({ generated }) => generated?.portable);
  if (wanted.length === 0) return new Map();
  await script.ask(
    `create temporary table ${TRIAL} (${columnDefinitions(columns.filter((it) => !wanted.includes(it)))})`,
  );
  for (const column of wanted)
    await tryAlterTable(script, TRIAL, `add column ${definitionOf(column, column.generated?.expression)}`);
  const working = await expressionsOf(script, TRIAL);
  await script.ask(`drop table ${TRIAL}`);
  return working;
}

export function definitionOf(column: ColumnDesign, expression: string | undefined): string {
  return `${columnDefinitions([column])}${expression === undefined ? '' : ` generated always as (${expression}) stored`}`;
}

/** A column whose expression is not the source's any more, or stands in the way of a new type, takes the source's values. */
export async function dropStaleExpressions(script: Script, design: TableDesign, isRetyped: boolean): Promise<void> {
  const present = await expressionsOf(script, design.table);
  const working = present.size > 0 && !isRetyped ? await workingExpressions(script, design) : undefined;
  for (const [name, expression] of present) {
    if (working?.get(name) !== expression)
      await alterTable(script, design.table, `alter column ${quoteName(name)} drop expression`);
  }
}

/** `written` are the columns that get the source's values. */
export function refuseRevealing({ columns, name: table }: TableDesign, written: { name: string }[]): void {
  const column = columns.find(({ name, reveals }) => reveals !== undefined && written.some((it) => it.name === name));
  if (!column) return;
  throw new Failure(
    `"${column.name}" of ${table} is computed from "${column.reveals}", which is masked, and the sandbox can't compute it itself. ` +
      'Give it a mask too, with "none" if it shows nothing, or disable it.',
  );
}
