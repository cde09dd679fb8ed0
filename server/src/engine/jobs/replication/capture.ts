/** The triggers that copy each record from staging into the queue, in the writer's own transaction. */
import { BUILT_INS_ONLY, COMMON_SETTINGS } from '../../../db/postgres/common/settings';
import { quoteText } from '../../../sql/quote';
import { alterTable } from '../../target/alter-table';
import { columnList } from '../../target/columns';
import type { Script } from '../../target/script';
import { liveColumns, nameOf, type Definition } from './definition';
import { BULK, EXTRA } from './records';
import { privateNames } from './state';

/** How many columns may have been added since an open transaction's snapshot of the system catalog. */
const UNSEEN_COLUMNS = 32;

/** Beyond this many records, indexing those of one statement costs its writer more than a scan costs the merge. */
const BULK_RECORDS = 20_000;

/** A routine's clauses that make names and the text of values the same for every caller. */
export const PINNED_CLAUSES = [
  `set search_path = ${BUILT_INS_ONLY}`,
  ...Object.entries(COMMON_SETTINGS)
    .filter(([name]) => ['TimeZone', 'DateStyle', 'IntervalStyle', 'extra_float_digits', 'bytea_output'].includes(name))
    .map(([name, value]) => `set ${name} = ${quoteText(value)}`),
].join(' ');

/**
 * Pairs the columns that the table `staging` has now (`live`) with the deployed ones (`known`): by name, or else by
 * number, as `followColumns` does. Names come from the system cache, which is current at any isolation level.
 */
export function pairedColumns(definition: Definition, staging: string): string {
  const known = liveColumns(definition).map(
    ({ name, number, declared, type }) => `(${quoteText(name)}, ${number}, ${quoteText(declared)}, ${quoteText(type)})`,
  );
  return `(with known (name, number, declared, type) as (values ${known.join(', ')}),
    live as materialized (
      select number, (pg_identify_object_as_address('pg_class'::regclass, ${staging}, number)).object_names[3] as name,
        (select format_type(atttypid, atttypmod) from pg_attribute where attrelid = ${staging} and attnum = number) as declared
      from generate_series(1, (select relnatts + ${UNSEEN_COLUMNS} from pg_class where oid = ${staging})) number
      where has_column_privilege(${staging}, number::smallint, 'select') is not null)
    select live.name, live.number, known.name as queued, known.type, live.declared = known.declared as same
    from live left join known on known.name = live.name or known.number = live.number
      and known.name not in (select name from live) and live.name not in (select name from known))`;
}

/** A writer must not fail because staging was altered, so anything but the deployed structure takes a slower way. */
export function captureFunction(id: number, definition: Definition): string {
  const { queue, bulks, capture } = privateNames(id);
  const columns = liveColumns(definition);
  const structure = columns.map(({ name, declared }) => `${name} ${declared}`).join(', ');
  const insert = `insert into ${queue} (${columnList(columns)})`;
  const root = `coalesce(to_regclass(${quoteText(nameOf(definition.staging))}), pg_partition_root(tg_relid))`;
  const body = `
declare
  staging oid := ${definition.partitioned ? root : 'tg_relid'};
  statements text[];
begin
  if current_setting('transaction_isolation') = 'read committed' and ${quoteText(structure)} = (
    select string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' order by attnum)
    from pg_attribute where attrelid = staging and attnum > 0 and not attisdropped)
  then
    if tg_level = 'ROW' then ${insert} values (${columnList(columns, 'new')});
    elsif exists (select from arrived offset ${BULK_RECORDS}) then
      insert into ${bulks} default values;
      insert into ${queue} (${columnList(columns)}, ${BULK}) select ${columnList(columns, 'n')}, true from arrived n;
    else ${insert} select ${columnList(columns, 'n')} from arrived n;
    end if;
    return null;
  end if;
  select array_agg(statement order by converting desc) into statements from (
    select converting, format('insert into ${queue} (%s${EXTRA}) select %s%s from %s n',
      string_agg(format('%I, ', queued), '' order by number) filter (where same or converting and queued is not null),
      string_agg(format('n.%I%s, ', name, case when same then '' else '::text::' || type end), '' order by number)
        filter (where same or converting and queued is not null),
      coalesce('jsonb_object(array[' || string_agg(format('%L, n.%I::text', number, name), ', ')
        filter (where same is not true) || '])', 'null'),
      case tg_level when 'ROW' then '(select ($1).*)' else 'arrived' end) as statement
    from ${pairedColumns(definition, 'staging')} paired, (values (true), (false)) ways (converting)
    group by converting) built;
  if statements[1] <> statements[2] then
    begin
      execute statements[1] using new;
      return null;
    exception when data_exception then null;
    end;
  end if;
  execute statements[2] using new;
  return null;
end`;
  return `create or replace function ${capture}() returns trigger language plpgsql security definer ${PINNED_CLAUSES} as ${quoteText(body)}`;
}

/** The `tgenabled` of each trigger. `ENABLE TRIGGER ALL` makes every one an `O`, which a subscription does not fire. */
export function triggerModes(id: number, { partitioned }: Definition): Record<string, string> {
  const row = `_tidemark_row_${id}`;
  return partitioned ? { [row]: 'A' } : { [row]: 'R', [`_tidemark_statement_${id}`]: 'O' };
}

/** Logical replication fires only row triggers, and a write straight to a partition none of its parent's statement triggers. */
export async function createTriggers(script: Script, id: number, { staging, partitioned }: Definition): Promise<void> {
  const table = nameOf(staging);
  const { capture } = privateNames(id);
  const create = (name: string, each: string): Promise<number> =>
    script.run(`create or replace trigger ${name} after insert on ${table} ${each} execute function ${capture}()`);
  await create(`_tidemark_row_${id}`, 'for each row');
  await alterTable(script, table, `enable ${partitioned ? 'always' : 'replica'} trigger _tidemark_row_${id}`);
  if (!partitioned) await create(`_tidemark_statement_${id}`, 'referencing new table as arrived for each statement');
}
