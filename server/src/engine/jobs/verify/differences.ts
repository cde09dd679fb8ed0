import type { Comparison } from '../../../protocol/runs';
import { quoteText } from '../../../sql/quote';
import { isPresent, type Column } from '../../target/columns';
import type { Sides } from './sides';

const DIFFERENCES_LISTED = 100;

/** SQL for an array of the names of the columns that meet their condition. */
export function namesWhere(columns: Column[], condition: (column: Column) => string): string {
  const names = columns.map((column) => `case when ${condition(column)} then ${quoteText(column.name)} end`);
  return `array_remove(array[${names.join(', ')}]::text[], null)`;
}

/**
 * Counts the differences and fetches only the first few. `found` gives for each its kind, its label, the fields that
 * differ, how many rows it stands for, something to sort by, and how many of those rows are to be left out.
 */
export async function summarise(
  { script, plan, end, unsettled, narrowed }: Sides,
  sourceRows: string,
  found: string,
): Promise<Comparison> {
  const total = (kind: string): string => `'${kind}', coalesce(sum(copies) filter (where kind = '${kind}'), 0)`;
  const row = await script.ask<{ comparison: string }>(
    `with seen (kind, key, fields, copies, place, unsettled) as materialized (${found}),
found as (select kind, key, fields, copies - unsettled as copies, place from seen where copies > unsettled)
select json_strip_nulls(json_build_object(
  'sourceRows', ${narrowed?.sourceRows ?? `(select count(*) from ${sourceRows} s)`},
  'targetRows', ${narrowed?.targetRows ?? `(select count(*) from ${plan.table} where ${isPresent(end)})`},
  ${['missing', 'extra', 'different'].map(total).join(', ')},
  'unsettled', ${unsettled ? '(select coalesce(sum(unsettled), 0) from seen)' : 'null'},
  'differences', array(
    select json_build_object('kind', kind, 'key', key, 'fields', case when kind = 'different' then fields end)
    from (select * from found order by place limit ${DIFFERENCES_LISTED}) listed order by place))) as comparison
from found`,
  );
  return JSON.parse(String(row?.comparison)) as Comparison;
}
