import type { RejectSink } from '../../db/common/source';
import { Failure } from '../../protocol/failure';
import { quoteText } from '../../sql/quote';
import { findCastError } from '../target/cast-errors';
import { convert, converts } from '../target/casts';
import { columnList, columnOf, type Column } from '../target/columns';
import { eachRows } from '../target/each-rows';
import type { Script } from '../target/script';
import { plannedKey, type LoadPlan } from './plan';
import { columnsAsRead, POSITION, STAGE } from './stage';

/** The columns that the load brings, each with its own type or the one that the catalog's `type` asks for. */
export async function incomingColumns(script: Script, plan: LoadPlan): Promise<Column[]> {
  const columns: Column[] = [];
  for (const { name, field, override } of plan.columns) {
    columns.push({ name, type: override === undefined ? field.targetType : await spell(script, name, override) });
  }
  return columns;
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

interface Conversion {
  field: string;
  from: Column;
  to: string;
}

/**
 * Moves the staged rows with a value that the catalog's `type` would alter to the rejects, and answers with their
 * number. Rows are tried one by one only for a field where trying them all at once found such a value.
 */
export async function rejectCastErrors(
  script: Script,
  plan: LoadPlan,
  incoming: Column[],
  rejects: RejectSink,
): Promise<number> {
  const conversions = columnsAsRead(plan).flatMap((from, index): Conversion[] => {
    const [to, field] = [incoming[index]?.type, plan.columns[index]?.field.name];
    return to === undefined || field === undefined || to === from.type ? [] : [{ field, from, to }];
  });
  const isKey = ({ from }: Conversion): boolean => plan.key.includes(from.name);
  let removed = 0;
  // Key fields go first, so that a row rejected for another field is known to have a usable key.
  for (const conversion of [...conversions.filter(isKey), ...conversions.filter((it) => !isKey(it))]) {
    if ((await findCastError(script, STAGE, conversion.from, conversion.to, plan.timezone)) === undefined) continue;
    removed += await moveCastErrors(script, plan, conversion);
    await collect(script, plan, conversion, isKey(conversion), rejects);
  }
  return removed;
}

async function moveCastErrors(script: Script, plan: LoadPlan, { from, to }: Conversion): Promise<number> {
  const body = `begin
    if ${converts('value', from.type, to, plan.timezone)} then return null; end if;
    return format('"%s" would become "%s".', left(value::text, 80), left(${convert('value', from.type, to, plan.timezone)}::text, 80));
  exception when data_exception then return sqlerrm || '.';
  end`;
  await script.ask(
    `create function pg_temp.tidemark_cast_error(value ${from.type}) returns text strict language plpgsql as ${quoteText(body)}`,
  );
  const reason = `pg_temp.tidemark_cast_error(${columnOf(undefined, from)})`;
  const moved = await script.run(
    `create temporary table pg_temp.tidemark_cast_errors as
with moved as (delete from ${STAGE} where ${reason} is not null returning *)
select *, ${reason} as _tidemark_reason from moved`,
  );
  await script.ask('drop function pg_temp.tidemark_cast_error');
  return moved;
}

async function collect(
  script: Script,
  plan: LoadPlan,
  { field, to }: Conversion,
  inKey: boolean,
  rejects: RejectSink,
): Promise<void> {
  const key = plan.key.map((name) => `${columnOf('m', { name })}::text`);
  // A reject is about the source's row, and so has the source's names.
  const keyFields = plannedKey(plan).map((column) => column.field.name);
  const fields = plan.columns.map((column) => column.field);
  const keyed = `${quoteText(`(${keyFields.join(', ')}) = (`)} || array_to_string(array[${key.join(', ')}], ', ', 'NULL') || ')'`;
  const position = plan.object.metadata.kind === 'file' ? POSITION : key.length > 0 ? keyed : `'a row with no key'`;
  // Only without a key is a row's earlier copy told by its values.
  const compared = inKey || key.length === 0 ? plan.columns : [];
  const select = `select ${position}, _tidemark_reason, to_json(array[${key.join(', ')}]::text[]),
      (select to_json(tidemark_row.*) from (select ${columnList(plan.columns, 'm')}) as tidemark_row (${columnList(fields)})),
      to_json(array[${compared.map((column) => `${columnOf('m', column)}::text`).join(', ')}]::text[])
    from pg_temp.tidemark_cast_errors m`;
  await eachRows(script.session, select, (rows) => {
    for (const [position, cause, key, raw, written] of rows as [string, string, string, string, string][]) {
      const reason = `The value does not fit the type ${to} that the catalog gives it: ${cause}`;
      const known = inKey ? undefined : (JSON.parse(key) as (string | null)[]);
      const texts = JSON.parse(written) as (string | null)[];
      const values = compared.map((column, index) => [column.field.name, texts[index] ?? null] as const);
      rejects.add({ kind: 'ugly', position, field, reason, raw, key: known, values });
    }
  });
  await script.ask('drop table pg_temp.tidemark_cast_errors');
}
