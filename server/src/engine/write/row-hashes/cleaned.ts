import { quoteText } from '../../../sql/quote';
import { hashedColumns, rowHash } from '../../read/plan';
import { CLEANED_ROWS, cleanedFrom, hasCleanedRows, wasCleaned } from '../../state/cleaned-rows';
import type { LoadedColumn } from '../../state/tables';
import { cast } from '../../target/casts';
import { columnOf, hashOf, LOADED_AT, ROW_HASH, type Column } from '../../target/columns';
import { INTEGER_DIGITS, isText, typeParts } from '../../target/types';
import { hashesChanged, sharedColumns } from '../merge/changed-fields';
import type { Merge } from '../merge/merge';
import { byValue } from '../merge/pairing';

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
  if (hashesChanged(merge)) {
    await outdate(merge);
    await renameDigests(merge);
  }
  await pairOutdated(merge);
  if (await forgetRespelt(merge)) await pairOutdated(merge);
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

/** Carries the digests over to the columns' new names, and forgets those of fields that are no longer loaded. */
async function renameDigests(merge: Merge): Promise<void> {
  const { script, plan, altered, last } = merge;
  if (!last) return;
  const shared = new Set(sharedColumns(merge).map(({ name }) => name));
  for (const { name } of last.columns) {
    const now = altered.renamed.get(name) ?? name;
    if (now === name && shared.has(name)) continue;
    const renamed = shared.has(now) ? ` || jsonb_build_object(${quoteText(now)}, digests -> ${quoteText(name)})` : '';
    await script.run(
      `update ${CLEANED_ROWS} c set digests = (digests - ${quoteText(name)})${renamed}
where ${cleanedFrom(plan.name)} and digests ? ${quoteText(name)}`,
    );
  }
}

/** Forgets the digests of fields whose values may be spelt differently now. Answers whether there were any. */
async function forgetRespelt(merge: Merge): Promise<boolean> {
  const { script, plan, last, altered } = merge;
  const stored = new Map(last?.columns.map(({ name, stored }) => [altered.renamed.get(name) ?? name, stored]));
  const names = sharedColumns(merge)
    .filter(({ name, type, was, now, change }) => {
      const isCast = change === undefined || change === 'retyped';
      return !(isCast && keepsDigest(was, now) && keepsDigest(stored.get(name) ?? type, type));
    })
    .map(({ name }) => quoteText(name));
  if (names.length === 0) return false;
  const list = `array[${names.join(', ')}]`;
  const changed = await script.run(
    `update ${CLEANED_ROWS} c set digests = digests - ${list}
where ${cleanedFrom(plan.name)} and outdated and digests ?| ${list}`,
  );
  return changed > 0;
}

const FIELD_NAMES = `jsonb_build_array(jsonb_path_query_array(c.identity, '$.keyvalue().key'),
  jsonb_path_query_array(c.digests, '$.keyvalue().key'))`;

/** Entries differ in the fields that they know: a replication's key can change, and fields come and go. */
async function pairOutdated(merge: Merge): Promise<void> {
  const { rows } = await merge.script.session.query<{ names: string }>(
    `select names from (select distinct ${FIELD_NAMES} as names from ${CLEANED_ROWS} c
       where ${cleanedFrom(merge.plan.name)} and outdated) as known
     order by jsonb_array_length(names -> 1) desc, names`,
  );
  for (const { names } of rows) await pair(merge, names);
}

/**
 * One to one, so that a source row beyond the number removed is still appended. Where it would take a guess to tell
 * which one that is, all are: a merge is the same for a record that comes twice, but not for one that never comes.
 */
async function pair(merge: Merge, names: string): Promise<void> {
  const { script, plan, rows, columns } = merge;
  const hashed = hashedColumns(plan, columns);
  const [identifying, digested] = JSON.parse(names) as [string[], string[]];
  const identity = columns.filter(({ name }) => identifying.includes(name));
  const others = hashed.filter(({ name }) => digested.includes(name));
  const staged = hashOf([
    ...identity.map((column) => byValue(columnOf('s', column), column.type)),
    ...others.map((column) => digestOf('s', column)),
  ]);
  const removed = hashOf([
    ...identity.map(({ name, type }) => byValue(`(c.identity ->> ${quoteText(name)})::${type}`, type)),
    ...others.map(({ name }) => `c.digests ->> ${quoteText(name)}`),
  ]);
  const digests = digestsOf(
    's',
    hashed.filter((column) => !identity.includes(column)),
  );
  await script.run(
    `with staged as materialized (
  select distinct ${staged} as likeness, ${rowHash(plan, columns, 's')} as hash, ${digests} as digests from ${rows} s),
confirmed as (
  update ${CLEANED_ROWS} c set outdated = false
  where ${cleanedFrom(plan.name)} and outdated and hash in (select hash from staged))
update ${CLEANED_ROWS} c set hash = fresh.hash, digests = fresh.digests, outdated = false
from (select *, row_number() over same as n, count(*) over same as alike
      from (select c.ctid as place, ${removed} as likeness from ${CLEANED_ROWS} c
            where ${cleanedFrom(plan.name)} and outdated and ${FIELD_NAMES} = ${quoteText(names)}::jsonb
              and not exists (select from staged s where s.hash = c.hash)) c
      window same as (partition by likeness)) removed
join (select *, row_number() over (same order by hash) as n, count(*) over same as alike from staged s
      where not exists (select from ${plan.table} t where t.${ROW_HASH} = s.hash) and not ${wasCleaned(plan.name, 's.hash')}
      window same as (partition by likeness)) fresh using (likeness, n)
where c.ctid = removed.place and fresh.alike <= removed.alike`,
  );
}

/**
 * A cleaned row's hash is void after a change of fields, and records can tie in key, version and flag. A short digest
 * of each other field tells such records apart.
 */

export function digestOf(alias: string, column: Column): string {
  const value = byValue(columnOf(alias, column), column.type);
  return `left(encode(sha256(convert_to(row(${value})::text, 'UTF8')), 'base64'), 8)`;
}

/** SQL for a row's digests by column name. A stored row has none for a column whose `since` it is older than. */
export function digestsOf(alias: string, columns: (Column & Pick<LoadedColumn, 'since'>)[]): string {
  const names = columns.map(({ name }) => quoteText(name));
  const digests = columns.map((column) =>
    column.since === undefined
      ? digestOf(alias, column)
      : `case when ${alias}.${LOADED_AT} >= ${quoteText(column.since)} then ${digestOf(alias, column)} end`,
  );
  return `jsonb_strip_nulls(jsonb_object(array[${names.join(', ')}]::text[], array[${digests.join(', ')}]::text[]))`;
}

/** Whether a value that is cast from one type to the other is sure to have the same digest. */
function keepsDigest(from: string, to: string): boolean {
  const isExact = (type: string): boolean =>
    INTEGER_DIGITS.has(type) || (typeParts(type).base === 'numeric' && !typeParts(type).array);
  const isUnpadded = (type: string): boolean => isText(type) && !/^(character($|\(|\[)|bpchar)/.test(type);
  const isSpeltOneWay = isUnpadded(from) || INTEGER_DIGITS.has(from) || from === 'uuid' || from === 'date';
  return from === to || (isExact(from) && isExact(to)) || (isSpeltOneWay && isUnpadded(to));
}
