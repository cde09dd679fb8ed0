import { FILE_FIELD, isFileSet, LINE_FIELD } from '../../../catalog/file-sets';
import { columnList, columnOf, type Column } from '../columns';
import { keyList, refuseRepeatedKey } from '../keys';
import type { LoadPlan } from '../plan';
import { isSameSource } from '../staleness';
import { isText } from '../types';
import type { Merge } from './merge';

type Versions = Pick<Merge, 'plan' | 'columns'>;

/** Whether the strategy chooses among the versions of a key by itself. */
function keepsNewest({ object }: LoadPlan): boolean {
  return object.mergeStrategy === 'incremental' || object.mergeStrategy === 'fullDedupe';
}

/** Whether a key may be read more than once, so that one of its rows has to be chosen. */
export function dedupes(plan: LoadPlan): boolean {
  return plan.key.length > 0 && plan.keyIsUnique !== 'always' && (keepsNewest(plan) || isFileSet(plan.object));
}

/**
 * The staged rows, one for each key. Ties are broken by the rows' text, so that the order in which they were read does
 * not matter. Fails on a repeated key where the strategy cannot choose.
 */
export async function oneRowPerKey(merge: Versions & Pick<Merge, 'script' | 'rows'>, key: Column[]): Promise<string> {
  const { script, plan, rows, columns } = merge;
  if (!keepsNewest(plan)) {
    const file = isFileSet(plan.object) ? columns.filter(({ name }) => name === FILE_FIELD) : [];
    await refuseRepeatedKey(script, plan, rows, [...key, ...file]);
  }
  if (!dedupes(plan)) return rows;
  const tie = isFileSet(plan.object) ? `s.${LINE_FIELD}` : `row(${columnList(columns, 's')})::text collate "C"`;
  return `(select distinct on (${keyList(key, 's')}) * from ${rows} s
  order by ${keyList(key, 's')}, ${newestFirst(merge, 's')}${tie} desc)`;
}

/** The start of an `order by` list that puts the newest version first. */
export function newestFirst(merge: Versions, alias: string): string {
  return versionOf(merge, alias)
    .map((part) => `${part} desc nulls last, `)
    .join('');
}

/**
 * The condition under which the stored row `t` outranks the row read, `s`. It never does where the source holds one
 * row per key: a transaction that commits late writes an older stamp onto the newer values. Nor does it where
 * the stored rows are another source's, or in a full load, unless the catalog sets that beside `incremental`.
 */
export function incomingIsOlder(merge: Versions & Pick<Merge, 'last' | 'replaced'>, key: Column[]): string | undefined {
  const { plan, last } = merge;
  const { mergeStrategy, loadStrategy } = plan.object;
  const asksForNewest = mergeStrategy === 'incremental' && loadStrategy === 'full' && plan.watermark !== undefined;
  const isAnotherSource = merge.replaced || (last !== null && !isSameSource(last, plan.shape));
  if (!dedupes(plan) || (plan.full && !asksForNewest) || isAnotherSource) return undefined;
  const stored = versionOf(merge, 't');
  const older = versionOf(merge, 's').reduceRight(
    (onTie, read, index) =>
      `case when ${read} is not distinct from ${stored[index]} then ${onTie} else coalesce(${read} < ${stored[index]}, ${read} is null) end`,
    'false',
  );
  return plan.keyIsUnique === 'never' ? older : `${older} and num_nulls(${columnList(key, 's')}) > 0`;
}

/** What orders the versions of a row from oldest to newest: its watermark, then its file. */
function versionOf(merge: Versions, alias: string): string[] {
  const { plan } = merge;
  const file = isFileSet(plan.object) ? [`${alias}.${FILE_FIELD} collate "C"`] : [];
  return [...(keepsNewest(plan) || file.length === 0 ? watermarkOf(merge, alias) : []), ...file];
}

function watermarkOf({ plan, columns }: Versions, alias: string): string[] {
  if (!plan.watermark) return [];
  const { column, kind } = plan.watermark;
  const value = columnOf(alias, column);
  if (!columns.some(({ name, type }) => name === column.name && isText(type))) return [value];
  // As text, 9 would come after 10. A column that was widened to text can also hold values of an earlier type.
  return [
    kind === 'integer'
      ? `(case when ${value} ~ '^-?[0-9]+$' then ${value}::numeric end)`
      : `(case when ${value} ~ '^([0-9]{4,}-[0-9]{2}-[0-9]{2}|-?infinity$)' then ${value}::timestamptz end)`,
  ];
}
