/**
 * Where fields were only added, a source row is found again by the hash that it had without them. It even keeps that
 * hash if it has what most rows have in the new fields, such as NULL or a default, so that its stored row is not written.
 */
import { hashedColumns, isMasked, lateText, rowHash } from '../../read/plan';
import { hasCleanedRows } from '../../state/cleaned-rows';
import type { LateColumn } from '../../state/tables';
import { columnList, columnOf, ROW_HASH, type Column } from '../../target/columns';
import type { Merge } from '../merge/merge';
import { addedDefaults, type AddedDefault } from './added-defaults';
import { beforeAdditions } from './earlier-hashes';

const HASHED = 'pg_temp.tidemark_hashed';
const GROUPS = 'pg_temp.tidemark_hash_groups';
const UNSETTLED = 'pg_temp.tidemark_unsettled';

const SAMPLE_ROWS = 1000;
const LONGEST_USUAL_VALUE = 200;

/** What is left to be paired by its values. */
export interface Unsettled {
  /** The staged rows, in the order in which they were read. */
  rows: string;
  /** A condition on the stored row `t`. */
  among: string;
  /** Selects the part, the place, the hash and the new hash of those other stored rows that need one. */
  settled: string;
  /** How many of the other source rows have a value in a new field. */
  unconfirmed: number;
  defaults: AddedDefault[];
}

function addedColumns({ plan, columns, altered }: Merge): Column[] {
  return hashedColumns(plan, columns).filter(({ name }) => altered.added.includes(name));
}

/** Answers with nothing unless columns were added, and the stored hashes are still those of the others. */
export async function lateColumns(merge: Merge): Promise<Map<string, LateColumn> | undefined> {
  const { script, plan } = merge;
  const added = addedColumns(merge);
  if (added.length === 0 || !merge.stale || !beforeAdditions(merge)) return;
  // A cleaned row's hash must not pass for that of one among several source rows which differ only in a new field.
  if (await hasCleanedRows(script.session, plan.name)) return;
  let rank = Math.max(0, ...plan.columns.map(({ late }) => late?.rank ?? 0));
  const late = new Map<string, LateColumn>();
  for (const column of added) late.set(column.name, { rank: ++rank, usual: await usualValue(merge, column) });
  return late;
}

/** A stored row that is not read again keeps its hash only if that is NULL. Any choice gives the same rows. */
async function usualValue({ script, plan, rows, method }: Merge, column: Column): Promise<string | undefined> {
  if (method !== 'everything' || plan.columns.some((it) => it.name === column.name && isMasked(plan, it))) return;
  const found = await script.ask(
    `with sample as (select row(${columnOf('s', column)})::text collate "C" as value from ${rows} s limit ${SAMPLE_ROWS})
select value from sample where value <> '()' and length(value) <= ${LONGEST_USUAL_VALUE}
group by value having count(*) * 2 > (select count(*) from sample)`,
  );
  return found?.value ?? undefined;
}

/** An old hash is settled where as many rows were read with it as are stored, and those are alike in the new fields too. */
export async function settleByOldHashes(merge: Merge): Promise<Unsettled> {
  const { script, plan, rows, columns } = merge;
  const added = addedColumns(merge);
  const older = columns.filter((column) => !added.includes(column));
  const unusual = plan.columns.flatMap((column) =>
    column.late && added.some(({ name }) => name === column.name)
      ? `${lateText(columnOf('s', column), column.late)} <> ''`
      : [],
  );
  const defaults = await addedDefaults(merge);
  const otherKey = defaults.flatMap(({ inKey, s, t }) => (inKey ? `row(${s})::text <> row(${t})::text` : []));
  // The new hash is empty where it is the old one, and NULL for a row that may be none of the stored ones.
  await script.run(
    `create temporary table ${HASHED} on commit drop as
select ${rowHash(plan, older, 's')} as _tidemark_old,
  case when ${otherKey.join(' or ') || 'false'} then null
    when ${unusual.join(' or ')} then ${rowHash(plan, columns, 's')} else '' end collate "C" as _tidemark_new,
  ${columnList(columns, 's')}
from ${rows} s`,
  );
  const isSettled = 'sum(side) = 0 and count(new) * 2 = count(*) and min(new) = max(new)';
  await script.run(
    `create temporary table ${GROUPS} on commit drop as
select old, case when ${isSettled} then min(new) end as new
from (select _tidemark_old, _tidemark_new, 1 from ${HASHED}
      union all select ${ROW_HASH}, null, -1 from ${plan.table}) sides (old, new, side)
group by old having (${isSettled} and min(new) = '') is not true`,
  );
  await script.ask(`analyze ${GROUPS}`);
  const isUnsettled = (hash: string): string =>
    `exists (select from ${GROUPS} g where g.old = ${hash} and g.new is null)`;
  await script.run(
    `create temporary table ${UNSETTLED} on commit drop as
select ${columnList(columns, 's')} from ${HASHED} s where ${isUnsettled('s._tidemark_old')} order by s.ctid`,
  );
  await script.ask(`analyze ${UNSETTLED} (${columnList(columns.slice(0, 1))})`);
  const hasValue = `num_nonnulls(${columnList(added)}) > 0`;
  const valued = (table: string): Promise<number> => script.count(`${table} where ${hasValue}`);
  const among = isUnsettled(`t.${ROW_HASH}`);
  // Rows that somebody else put in have none, and the condition for them keeps the index from being used.
  const lacksHashes = await script.any(`${GROUPS} where old is null`);
  return {
    rows: UNSETTLED,
    among: lacksHashes ? `(t.${ROW_HASH} is null or ${among})` : among,
    settled: `select t.tableoid, t.ctid, g.old, g.new from ${plan.table} t join ${GROUPS} g on g.old = t.${ROW_HASH}
where g.new is not null`,
    unconfirmed: (await valued(HASHED)) - (await valued(UNSETTLED)),
    defaults,
  };
}
