import { quoteText } from '../../../sql/quote';
import { hashedColumns, rowHash } from '../../read/plan';
import { hasCleanedRows, wasCleaned } from '../../state/cleaned-rows';
import { stateVersion } from '../../state/schema';
import { readTableState } from '../../state/tables';
import { columnOf, LOADED_AT, ROW_HASH, type Column } from '../../target/columns';
import { label } from '../../target/keys';
import { valuesDiffer } from '../../write/merge/keyed-changes';
import { namesWhere, summarise } from './differences';
import type { Findings, Sides } from './sides';
import { rowsAre } from './wording';

const READ = 'pg_temp.tidemark_read';

/**
 * Every source row has to be among the stored ones as often as it was read, and the rest of those are history. A stored row is found by the
 * hash that it was loaded with, or failing that by its values, and is then compared value by value.
 */
export async function compareAppended(sides: Sides): Promise<Findings> {
  const { script, plan, rows, shared } = sides;
  await script.run(
    `create temporary table ${READ} on commit drop as
select distinct on (_tidemark_hash) *, count(*) over (partition by _tidemark_hash) as _tidemark_copies
from (select *, ${rowHash(plan, shared, 's')} as _tidemark_hash from ${rows} s offset 0) s`,
  );
  await script.ask(`analyze ${READ} (_tidemark_hash)`);
  const cleaned = await setAsideCleaned(sides);
  const stored = `(select t.*, coalesce(known._tidemark_hash, ${rowHash(plan, shared, 't')}) as _tidemark_hash
  from ${sides.stored} t left join ${READ} known on known._tidemark_hash = t.${ROW_HASH})`;
  const compared = hashedColumns(plan, shared);
  const since = await columnAges(sides);
  const fields = namesWhere(compared, (column) => altered(column, since.get(column.name)));
  const changed = sides.unsettled
    ? `(select ${rowHash(plan, shared, 's')} as _tidemark_hash from ${sides.unsettled.changed} s)`
    : `(select _tidemark_hash from ${READ} where false)`;
  const comparison = await summarise(
    sides,
    rows,
    `select 'different', ${label(compared, 's')}, ${fields}, 1, (${label(compared, 's')}) collate "C", 0
from ${READ} s join ${stored} t on t._tidemark_hash = s._tidemark_hash where cardinality(${fields}) > 0
union all
select 'missing', ${label(compared, 's')}, null, s._tidemark_copies - coalesce(t.copies, 0), (${label(compared, 's')}) collate "C",
  least(s._tidemark_copies - coalesce(t.copies, 0), coalesce(c.copies, 0))
from ${READ} s left join ${copiesIn(stored)} t on t._tidemark_hash = s._tidemark_hash
left join ${copiesIn(changed)} c on c._tidemark_hash = s._tidemark_hash
where s._tidemark_copies > coalesce(t.copies, 0)`,
  );
  return { comparison, notes: [...cleaned, ...(await describeSurplus(sides, stored))] };
}

/** Takes the rows that a replication's clean-up removed out of the comparison, and says how many they are. */
async function setAsideCleaned({ script, plan }: Sides): Promise<string[]> {
  if (!(await hasCleanedRows(script.session, plan.name))) return [];
  const row = await script.ask(
    `with gone as (delete from ${READ} s where ${wasCleaned(plan.name, 's._tidemark_hash')} returning _tidemark_copies)
select sum(_tidemark_copies) as copies from gone`,
  );
  return row?.copies
    ? [`${rowsAre(Number(row.copies))} in the source only, after a merge and the clean-up of staging.`]
    : [];
}

/** For each column that older rows have no value in, when it began to be loaded. */
async function columnAges({ script, plan }: Sides): Promise<Map<string, string | undefined>> {
  if ((await stateVersion(script.session)) === 0) return new Map();
  const { lastLoad } = await readTableState(script.session, plan.name);
  return new Map(lastLoad?.columns.map(({ name, since }) => [name, since]));
}

/** Numbers go by their value, since a row that was stored before its column was widened keeps its old scale. */
function altered(column: Column, since: string | undefined): string {
  const unequal =
    column.type === 'numeric'
      ? `${columnOf('s', column)} is distinct from ${columnOf('t', column)}`
      : valuesDiffer([column]);
  return since === undefined ? unequal : `t.${LOADED_AT} >= ${quoteText(since)} and ${unequal}`;
}

function copiesIn(stored: string): string {
  return `(select _tidemark_hash, count(*) as copies from ${stored} t group by 1)`;
}

async function describeSurplus({ script }: Sides, stored: string): Promise<string[]> {
  const row = await script.ask(
    `select sum(t.copies - coalesce(s._tidemark_copies, 0)) as history
from ${copiesIn(stored)} t left join ${READ} s using (_tidemark_hash) where t.copies > coalesce(s._tidemark_copies, 0)`,
  );
  return row?.history ? [`${rowsAre(Number(row.history))} only in the target, as history that "append" keeps.`] : [];
}
