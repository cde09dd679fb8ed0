import { isFileSet } from '../../../catalog/model/strategies';
import { DatabaseFailure, UNIQUE_VIOLATION } from '../../../db/common/database-failure';
import { FILE_FIELD, LINE_FIELD } from '../../../db/common/metadata';
import { Failure } from '../../../protocol/failure';
import { isSameSource } from '../../read/changes/staleness';
import { dedupes, keepsNewest, type LoadPlan } from '../../read/plan';
import { columnList, columnOf, type Column } from '../../target/columns';
import { findRepeatedKey, keyList } from '../../target/keys';
import type { Script } from '../../target/script';
import { isText } from '../../target/types';
import type { Merge } from './merge';

type Versions = Pick<Merge, 'plan' | 'columns'>;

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
 * the stored rows are another source's, or in a load that mirrors all rows, unless the catalog sets that beside `incremental`.
 */
export function incomingIsOlder(
  merge: Versions & Pick<Merge, 'last' | 'replaced' | 'gone'>,
  key: Column[],
): string | undefined {
  const { plan, last } = merge;
  const { mergeStrategy, loadStrategy } = plan.object;
  const asksForNewest = mergeStrategy === 'incremental' && loadStrategy === 'full' && plan.watermark !== undefined;
  const isAnotherSource = merge.replaced || (last !== null && !isSameSource(last, plan.shape));
  const isExact = plan.full || merge.gone === 'unread';
  if (!dedupes(plan) || (isExact && !asksForNewest) || isAnotherSource) return undefined;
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

async function refuseRepeatedKey(script: Script, plan: LoadPlan, rows: string, key: Column[]): Promise<void> {
  const repeated = plan.keyIsUnique === 'always' ? undefined : await findRepeatedKey(script, rows, key);
  if (repeated === undefined) return;
  throw new Failure(
    `The key ${repeated} occurs more than once in the source, and "${plan.object.mergeStrategy}" cannot choose ` +
      'between the rows. Set a "candidateKey" that is unique, or keep the newest with "fullDedupe" and a watermark.',
  );
}

/** For a new table. Its unique index tells whether a key repeats, in a third of the time that looking for one takes. */
export async function indexOrRefuseRepeatedKey(
  script: Script,
  plan: LoadPlan,
  key: Column[],
  index: () => Promise<void>,
): Promise<void> {
  if (key.length === 0 || plan.keyIsUnique === 'always') return index();
  await script.ask('savepoint indexing');
  try {
    await index();
  } catch (error) {
    if (!(error instanceof DatabaseFailure && error.code === UNIQUE_VIOLATION)) throw error;
    await script.ask('rollback to indexing');
    await refuseRepeatedKey(script, plan, plan.table, key);
    throw error;
  }
  await script.ask('release indexing');
}
