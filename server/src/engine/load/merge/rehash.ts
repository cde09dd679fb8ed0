import { quoteText } from '../../../sql/quote';
import { CONVENTIONS, infersTypes, meaningOf, PLAIN, type Convention } from '../../drift/spellings';
import type { LoadedColumn } from '../../state/tables';
import { columnList, columnOf, LOADED_AT, ROW_HASH, type Column } from '../columns';
import { convertsZoneless } from '../plan';
import { conversionZoneChanged, sameIncarnation } from '../staleness';
import { isNumber, isText, TIMESTAMPTZ, typeParts } from '../types';
import type { Merge } from './merge';
import { hashedColumns, hashOf, rowHash } from './row-hash';

const PAIRS = 'pg_temp.tidemark_pairs';

/** A column that both the stored rows and the staged ones have. */
interface Shared extends Column {
  since?: string;
  /** Its new type may spell the same value differently. */
  respelt: boolean;
  /** Where an inferred type gave way to text, or text to it, so that its texts go by what they mean. */
  byMeaning?: boolean;
}

/**
 * Gives stored rows the hashes that their source rows have now, so that a change of fields or types appends nothing
 * again. A stored row is paired with a staged one by the columns that it has values for, and takes that row's hash:
 * its own, with NULL in a new column, would not match on the next load. Answers with each column's `since`.
 */
export async function rehash(merge: Merge): Promise<Map<string, LoadedColumn['since']>> {
  const { script, plan, table, columns } = merge;
  if (table.isNew) return new Map();
  const shared = sharedColumns(merge);
  const since = new Map(shared.map((column) => [column.name, column.since]));
  if (!merge.stale) return since;

  await script.run(`create temporary table ${PAIRS} (part oid, place tid, hash text collate "C") on commit drop`);
  await pairByAge(merge, shared);
  const comparable = shared.filter((column) => !column.respelt);
  const unchanged = comparable.filter((column) => !column.byMeaning);
  if (unchanged.length < comparable.length) {
    for (const convention of CONVENTIONS) await pairByAge(merge, comparable, convention);
  } else if (comparable.length < shared.length) await pairByAge(merge, comparable);
  await script.run(
    `update ${plan.table} t set ${ROW_HASH} = n.hash
from (select t.tableoid as part, t.ctid as place, coalesce(p.hash, ${rowHash(plan, columns, 't')}) as hash
      from ${plan.table} t left join ${PAIRS} p on p.part = t.tableoid and p.place = t.ctid) n
where n.part = t.tableoid and n.place = t.ctid and t.${ROW_HASH} is distinct from n.hash`,
  );

  const now = (await script.ask('select now() as now'))?.now ?? undefined;
  const kept = new Set(unchanged.map((column) => column.name));
  return new Map(columns.map(({ name }) => [name, kept.has(name) ? since.get(name) : now]));
}

function sharedColumns({ plan, columns, incoming, altered, last }: Merge): Shared[] {
  const before = new Map(last?.columns.map((column) => [altered.renamed.get(column.name) ?? column.name, column]));
  const idsHold = last !== null && sameIncarnation(last, plan.shape);
  const rezoned = last && conversionZoneChanged(last, plan.shape) ? plan.columns.filter(convertsZoneless) : [];
  return columns.flatMap((column, index) => {
    if (altered.added.includes(column.name)) return [];
    if (!last) return { ...column, respelt: false };
    const old = before.get(column.name);
    if (!old) return [];
    const type = incoming[index]?.type ?? column.type;
    const alike = old.type === type || [isNumber, isText].some((family) => family(old.type) && family(type));
    const replaced = idsHold && old.id !== plan.columns[index]?.field.id;
    const shifted = typeParts(type).base === TIMESTAMPTZ && rezoned.some(({ name }) => name === column.name);
    if (!alike && !shifted && infersTypes(plan)) {
      // New rows caused this change, so to pair rows without the column would take those for stored ones.
      return { ...column, since: old.since, respelt: false, byMeaning: isText(column.type) };
    }
    return { ...column, since: old.since, respelt: !alike || replaced || shifted };
  });
}

/** The youngest rows go first: they have values in the most columns, so their matches are the surest. */
async function pairByAge(merge: Merge, shared: Shared[], convention?: Convention): Promise<void> {
  // Timestamps in UTC sort as their texts do.
  const times = [...new Set(shared.flatMap((column) => column.since ?? []))].sort().reverse();
  for (const [index, time] of [...times, undefined].entries()) {
    const younger = times[index - 1];
    const age = [
      time === undefined ? 'true' : `t.${LOADED_AT} >= ${quoteText(time)}`,
      ...(younger === undefined ? [] : [`t.${LOADED_AT} < ${quoteText(younger)}`]),
    ];
    const filled = shared.filter(({ since }) => since === undefined || (time !== undefined && since <= time));
    const unfilled = shared.filter((column) => !filled.includes(column));
    const texts = await widenedEarlier(merge, unfilled, age.join(' and '));
    if (texts.length > 0) {
      for (const each of CONVENTIONS) await pair(merge, [...filled, ...texts], age.join(' and '), each);
      age.push(`num_nonnulls(${columnList(texts, 't')}) = 0`);
    }
    await pair(merge, filled, age.join(' and '), convention);
  }
}

/** Of the columns that are younger than these rows, those that were not added but became text, and so have values. */
async function widenedEarlier({ script, plan }: Merge, younger: Shared[], age: string): Promise<Shared[]> {
  if (!infersTypes(plan)) return [];
  const found: Shared[] = [];
  for (const column of younger.filter(({ type }) => isText(type))) {
    const valued = await script.ask(
      `select 1 from ${plan.table} t where ${age} and ${columnOf('t', column)} is not null limit 1`,
    );
    if (valued) found.push({ ...column, byMeaning: true });
  }
  return found;
}

/** One to one, so that a source row beyond the number stored is still appended. */
async function pair(
  { script, plan, rows, columns }: Merge,
  on: Shared[],
  age: string,
  convention?: Convention,
): Promise<void> {
  const likeness = (alias: string): string =>
    hashOf(
      hashedColumns(plan, on).map((column) => {
        if (convention && column.byMeaning) {
          return meaningOf(columnOf(alias, column), alias === 's' ? convention : PLAIN);
        }
        const { base, array } = typeParts(column.type);
        return base === 'numeric' && !array ? `trim_scale(${columnOf(alias, column)})` : columnOf(alias, column);
      }),
    );
  await script.run(
    `insert into ${PAIRS}
select stored.part, stored.place, staged.hash
from (select t.tableoid as part, t.ctid as place, ${likeness('t')} as likeness,
        row_number() over (partition by ${likeness('t')}) as n
      from ${plan.table} t
      where ${age} and not exists (select from ${PAIRS} p where p.part = t.tableoid and p.place = t.ctid)) stored
join (select *, row_number() over (partition by likeness order by hash) as n
      from (select distinct ${likeness('s')} as likeness, ${rowHash(plan, columns, 's')} as hash from ${rows} s) s
      where not exists (select from ${PAIRS} p where p.hash = s.hash)) staged using (likeness, n)`,
  );
  await script.ask(`analyze ${PAIRS}`);
}
