import { quoteText } from '../../sql/quote';
import { convert, converts } from './casts';
import { columnList, columnOf, type Column } from './columns';
import { findMisfit } from './overrides';
import type { LoadPlan } from './plan';
import type { RejectedRows } from './rejected-rows';
import type { Script } from './script';
import { columnsAsRead, POSITION, STAGE } from './stage';

const FETCH_ROWS = 1000;

interface Conversion {
  field: string;
  from: Column;
  to: string;
}

/**
 * Moves the staged rows with a value that the catalog's `type` would alter to the rejects, and answers with their
 * number. Rows are tried one by one only for a field where trying them all at once found such a value.
 */
export async function rejectMisfits(
  script: Script,
  plan: LoadPlan,
  incoming: Column[],
  rejects: RejectedRows,
): Promise<number> {
  const conversions = columnsAsRead(plan).flatMap((from, index): Conversion[] => {
    const [to, field] = [incoming[index]?.type, plan.columns[index]?.field.name];
    return to === undefined || field === undefined || to === from.type ? [] : [{ field, from, to }];
  });
  const isKey = ({ from }: Conversion): boolean => plan.key.includes(from.name);
  let removed = 0;
  // Key fields go first, so that a row rejected for another field is known to have a usable key.
  for (const conversion of [...conversions.filter(isKey), ...conversions.filter((it) => !isKey(it))]) {
    if ((await findMisfit(script, STAGE, conversion.from, conversion.to, plan.timezone)) === undefined) continue;
    removed += await moveMisfits(script, plan, conversion);
    await collect(script, plan, conversion, isKey(conversion), rejects);
  }
  return removed;
}

async function moveMisfits(script: Script, plan: LoadPlan, { from, to }: Conversion): Promise<number> {
  const body = `begin
    if ${converts('value', from.type, to, plan.timezone)} then return null; end if;
    return format('"%s" would become "%s".', left(value::text, 80), left(${convert('value', from.type, to, plan.timezone)}::text, 80));
  exception when data_exception then return sqlerrm || '.';
  end`;
  await script.ask(
    `create function pg_temp.tidemark_misfit(value ${from.type}) returns text strict language plpgsql as ${quoteText(body)}`,
  );
  const reason = `pg_temp.tidemark_misfit(${columnOf(undefined, from)})`;
  const moved = await script.run(
    `create temporary table pg_temp.tidemark_misfits as
with moved as (delete from ${STAGE} where ${reason} is not null returning *)
select *, ${reason} as _tidemark_reason from moved`,
  );
  await script.ask('drop function pg_temp.tidemark_misfit');
  return moved;
}

async function collect(
  script: Script,
  plan: LoadPlan,
  { field, to }: Conversion,
  inKey: boolean,
  rejects: RejectedRows,
): Promise<void> {
  const key = plan.key.map((name) => `${columnOf('m', { name })}::text`);
  const keyed = `${quoteText(`(${plan.key.join(', ')}) = (`)} || array_to_string(array[${key.join(', ')}], ', ', 'NULL') || ')'`;
  const position = plan.object.metadata.kind === 'file' ? POSITION : key.length > 0 ? keyed : `'a row with no key'`;
  await script.ask(
    `declare tidemark_misfits cursor for
     select ${position} as position, _tidemark_reason as reason, to_json(array[${key.join(', ')}]::text[]) as key,
       (select to_json(tidemark_row.*) from (select ${columnList(plan.columns, 'm')}) as tidemark_row) as raw,
       to_json(array[${plan.columns.map((column) => `${columnOf('m', column)}::text`).join(', ')}]) as texts
     from pg_temp.tidemark_misfits m`,
  );
  for (let more = true; more;) {
    const { rows } = await script.session.query<Record<'position' | 'reason' | 'key' | 'raw' | 'texts', string>>(
      `fetch ${FETCH_ROWS} from tidemark_misfits`,
    );
    for (const row of rows) {
      const reason = `The value does not fit the type ${to} that the catalog gives it: ${row.reason}`;
      const known = inKey ? undefined : (JSON.parse(row.key) as (string | null)[]);
      const texts = JSON.parse(row.texts) as (string | null)[];
      const values = plan.columns.map((column, index) => [column.field.name, texts[index] ?? null] as const);
      rejects.add({ kind: 'ugly', position: row.position, field, reason, raw: row.raw, key: known, values });
    }
    more = rows.length === FETCH_ROWS;
  }
  await script.ask('close tidemark_misfits');
  await script.ask('drop table pg_temp.tidemark_misfits');
}
