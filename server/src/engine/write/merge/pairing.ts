/** Finds, for a stored row that has no key, the staged row that it was loaded from. */
import { rowHash } from '../../read/plan';
import { columnOf, hashOf, LOADED_AT, type Column } from '../../target/columns';
import { typeParts } from '../../target/types';
import type { Merge } from './merge';

/** Each stored row that was found, with the hash that it is to have. */
export const PAIRS = 'pg_temp.tidemark_pairs';

const IS_UNPAIRED = `not exists (select from ${PAIRS} p where p.part = t.tableoid and p.place = t.ctid)`;

/** SQL for what has to be equal: of the stored row `t`, and of the staged row `s`. */
export type Compared = Record<'t' | 's', string>;

export interface Pairing {
  on: Compared[];
  /** A condition on `t`. */
  among: string;
  /** The rows differ in a field that is left out, so none is paired where it would take a guess to tell the new one. */
  unambiguous?: boolean;
}

export async function createPairs({ script }: Merge): Promise<void> {
  await script.run(`create temporary table ${PAIRS} (part oid, place tid, hash text collate "C") on commit drop`);
}

/** Numbers go by their value, whatever their scale. */
export function byValue(value: string, type: string): string {
  const { base, array } = typeParts(type);
  return base === 'numeric' && !array ? `trim_scale(${value})` : value;
}

export function asStored(column: Column): Compared {
  return { t: byValue(columnOf('t', column), column.type), s: byValue(columnOf('s', column), column.type) };
}

export function likeness(on: Compared[], alias: keyof Compared): string {
  return hashOf(on.map((compared) => compared[alias]));
}

/**
 * One to one, so that a source row beyond the number stored is still appended. The rows with the most copies go
 * first, or a stored row's second copy would be taken for another row. Answers with the number of pairs.
 */
export async function pair(
  { script, plan, rows, columns }: Merge,
  { on, among, unambiguous }: Pairing,
): Promise<number> {
  if (!(await script.any(`${plan.table} t where ${among} and ${IS_UNPAIRED}`))) return 0;
  const pairs = await script.run(
    `insert into ${PAIRS}
select stored.part, stored.place, staged.hash
from (select *, row_number() over same as n, count(*) over same as alike
      from (select t.tableoid as part, t.ctid as place, ${likeness(on, 't')} as likeness
            from ${plan.table} t where ${among} and ${IS_UNPAIRED} offset 0) t
      window same as (partition by likeness)) stored
join (select *, row_number() over (same order by copies desc, hash) as n, count(*) over same as alike
      from (select s.*, count(*) over (partition by hash) as copies
            from (select *, row_number() over (partition by hash) as copy
                  from (select ${likeness(on, 's')} as likeness, ${rowHash(plan, columns, 's')} as hash from ${rows} s offset 0) s) s
            left join (select hash, count(*) as paired from ${PAIRS} group by 1) p using (hash)
            where copy > coalesce(paired, 0)) s
      window same as (partition by likeness)) staged using (likeness, n)
${unambiguous ? 'where staged.alike <= stored.alike or staged.alike = staged.copies' : ''}`,
  );
  await script.ask(`analyze ${PAIRS}`);
  return pairs;
}

/** A bracketed query for the `part` and `place` of the stored rows that did not come back: the oldest among twins. */
export function unreadRows({ plan, rows }: Pick<Merge, 'plan' | 'rows'>, columns: Column[]): string {
  const on = columns.map(asStored);
  return `(select part, place
  from (select *, row_number() over (partition by likeness order by loaded_at desc) as n
        from (select t.tableoid as part, t.ctid as place, t.${LOADED_AT} as loaded_at, ${likeness(on, 't')} as likeness
              from ${plan.table} t offset 0) t) t
  left join (select ${likeness(on, 's')} as likeness, count(*) as copies from ${rows} s group by 1) s using (likeness)
  where n > coalesce(copies, 0))`;
}
