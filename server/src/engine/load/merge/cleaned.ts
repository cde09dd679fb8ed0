import { quoteText } from '../../../sql/quote';
import { CLEANED_ROWS, cleanedFrom, hasCleanedRows, wasCleaned } from '../../state/cleaned-rows';
import { cast } from '../casts';
import { columnOf, ROW_HASH, type Column } from '../columns';
import { typeParts } from '../types';
import { hashesChanged } from './changed-fields';
import type { Merge } from './merge';
import { hashOf, rowHash } from './row-hash';

/**
 * Does for the rows that a replication's clean-up removed what `rehash` does for the stored ones, and has to follow
 * it. Answers whether there are any.
 */
export async function followCleanedRows(merge: Merge): Promise<boolean> {
  const { script, plan, table } = merge;
  if (!(await hasCleanedRows(script.session, plan.name))) return false;
  if (table.isNew) {
    await script.run(`delete from ${CLEANED_ROWS} c where ${cleanedFrom(plan.name)}`);
    return false;
  }
  if (!merge.stale) return true;
  if (hashesChanged(merge)) await outdate(merge);
  for (const fields of await outdatedIdentities(merge)) await pair(merge, fields);
  return true;
}

/** Also carries the identities over to the columns' new names and types. */
async function outdate({ script, plan, altered, last, columns }: Merge): Promise<void> {
  const update = (change: string, only = 'true'): Promise<number> =>
    script.run(`update ${CLEANED_ROWS} c set ${change} where ${cleanedFrom(plan.name)} and ${only}`);
  await update('outdated = true', 'not outdated');
  for (const { name, stored } of last?.columns ?? []) {
    const now = columns.find((column) => column.name === (altered.renamed.get(name) ?? name));
    if (!now || (now.name === name && now.type === (stored ?? now.type))) continue;
    const was = stored ?? now.type;
    const value = cast(`(identity ->> ${quoteText(name)})::${was}`, was, now.type, plan.timezone);
    await update(
      `identity = (identity - ${quoteText(name)}) || jsonb_build_object(${quoteText(now.name)}, (${value})::text)`,
      `identity ? ${quoteText(name)}`,
    );
  }
}

/** Each set of fields that identities were made of, as far as those are still loaded. A replication's key can change. */
async function outdatedIdentities({ script, plan, columns }: Merge): Promise<{ all: string; loaded: Column[] }[]> {
  const { rows } = await script.session.query<{ names: string }>(
    `select distinct ${FIELD_NAMES} as names from ${CLEANED_ROWS} c where ${cleanedFrom(plan.name)} and outdated`,
  );
  return rows.map(({ names }) => {
    const wanted = JSON.parse(names) as string[];
    return { all: names, loaded: columns.filter(({ name }) => wanted.includes(name)) };
  });
}

const FIELD_NAMES = `jsonb_path_query_array(c.identity, '$.keyvalue().key')`;

/** One to one, so that a source row beyond the number removed is still appended. */
async function pair(merge: Merge, fields: { all: string; loaded: Column[] }): Promise<void> {
  const { script, plan, rows, columns } = merge;
  const likeness = (valueOf: (column: Column) => string): string =>
    hashOf(
      fields.loaded.map((column) => {
        const { base, array } = typeParts(column.type);
        return base === 'numeric' && !array ? `trim_scale(${valueOf(column)})` : valueOf(column);
      }),
    );
  const removed = likeness(({ name, type }) => `(c.identity ->> ${quoteText(name)})::${type}`);
  await script.run(
    `with staged as materialized (
  select distinct ${likeness((column) => columnOf('s', column))} as likeness, ${rowHash(plan, columns, 's')} as hash from ${rows} s),
confirmed as (
  update ${CLEANED_ROWS} c set outdated = false
  where ${cleanedFrom(plan.name)} and outdated and hash in (select hash from staged))
update ${CLEANED_ROWS} c set hash = fresh.hash, outdated = false
from (select c.ctid as place, ${removed} as likeness, row_number() over (partition by ${removed}) as n
      from ${CLEANED_ROWS} c
      where ${cleanedFrom(plan.name)} and outdated and ${FIELD_NAMES} = ${quoteText(fields.all)}::jsonb
        and not exists (select from staged s where s.hash = c.hash)) removed
join (select *, row_number() over (partition by likeness order by hash) as n from staged s
      where not exists (select from ${plan.table} t where t.${ROW_HASH} = s.hash)
        and not ${wasCleaned(plan.name, 's.hash')}) fresh using (likeness, n)
where c.ctid = removed.place`,
  );
}
