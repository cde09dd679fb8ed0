import { quoteText } from '../../../sql/quote';
import { hashedColumns, infersTypes, rowHash } from '../../read/plan';
import type { LoadedColumn } from '../../state/tables';
import { columnList, columnOf, LOADED_AT, ROW_HASH, type Column } from '../../target/columns';
import { CONVENTIONS, meaningOf, PLAIN, type Convention } from '../../target/spellings';
import { isText } from '../../target/types';
import { hashesChanged, sharedColumns, type Shared } from '../merge/changed-fields';
import type { Merge } from '../merge/merge';
import { asStored, createPairs, pair, PAIRS, type Compared } from '../merge/pairing';
import { addedDefaults } from './added-defaults';
import type { Unsettled } from './added-columns';
import { pairByEarlierHashes } from './earlier-hashes';
import { conversionOf, type Conversion } from './retyped';

const NEW_HASHES = 'pg_temp.tidemark_new_hashes';

/** One attempt at pairing the rows that are left. */
interface Pass {
  /** Answers with nothing for a column that is left out. */
  compare(column: Shared): Compared | undefined;
  /** A condition on the stored row `t`, for a pass that leaves out a retyped column. */
  only?: string;
  /** The stored rows `t` that are still to be told. */
  among: string;
  /** What else has to be equal, beside the columns that the stored rows have values for. */
  also: Compared[];
}

/**
 * Gives stored rows the hashes that their source rows have now, so that a change of fields or types appends nothing
 * again. A stored row is paired with a staged one by the columns that it has values for, and takes that row's hash:
 * its own, with NULL in a new column, would not match on the next load. Answers with each column's `since`.
 */
export async function rehash(merge: Merge, rest?: Unsettled): Promise<Map<string, LoadedColumn['since']>> {
  const { script, plan, table, columns } = merge;
  if (table.isNew) return new Map();
  const shared = sharedColumns(merge);
  const since = new Map(shared.map((column) => [column.name, column.since]));
  if (!merge.stale) return since;

  const among = rest?.among ?? 'true';
  await createPairs(merge);
  if (merge.last?.mergeStrategy === 'append' && !hashesChanged(merge)) await keepEarlierPairs(merge);
  const hashed = hashedColumns(plan, shared);
  const defaults = rest?.defaults ?? (await addedDefaults(merge));
  const loose = await pairByEarlierHashes(merge, hashed, defaults, among);
  // A row that is the same in every column has its match, whatever its age.
  const all = hashedColumns(plan, columns);
  if (hashed.length < all.length || hashed.some((column) => column.since)) {
    await pair(merge, { on: all.map(asStored), among });
  }
  const keyed = defaults.filter(({ inKey }) => inKey);
  if (defaults.length > keyed.length)
    await pairByAge(merge, hashed, { compare: asStored, also: defaults, among: loose });
  await pairByAge(merge, hashed, { compare: asStored, also: keyed, among: loose });
  const unaffected = hashed.some(({ change }) => change) ? await pairAcrossChanges(merge, hashed, keyed) : [];
  await countUnconfirmed(merge, all, hashed, rest);
  const others = `select t.tableoid, t.ctid, t.${ROW_HASH}, coalesce(p.hash, ${rowHash(plan, columns, 't')})
from ${plan.table} t left join ${PAIRS} p on p.part = t.tableoid and p.place = t.ctid where ${among}`;
  await writeHashes(merge, rest ? `${others}\nunion all\n${rest.settled}` : others);

  const now = (await script.ask('select now() as now'))?.now ?? undefined;
  const kept = new Set([...shared.filter(({ change }) => !change).map(({ name }) => name), ...unaffected]);
  return new Map(columns.map(({ name }) => [name, kept.has(name) ? since.get(name) : now]));
}

/**
 * `hashes` selects a stored row's part and place, its hash and the one that it is to have. They are written in the
 * table's own order: a hash join in batches would sweep over the table, and log its pages, once for each.
 */
async function writeHashes({ script, plan }: Merge, hashes: string): Promise<void> {
  const changed = await script.run(
    `create temporary table ${NEW_HASHES} on commit drop as
select part, place, new from (${hashes} offset 0) n (part, place, old, new) where old is distinct from new order by 1, 2`,
  );
  if (changed === 0) return;
  await script.ask('set local enable_hashjoin = off');
  await script.ask('set local enable_mergejoin = off');
  await script.run(
    `update ${plan.table} t set ${ROW_HASH} = n.new from ${NEW_HASHES} n where t.tableoid = n.part and t.ctid = n.place`,
  );
  await script.ask('set local enable_hashjoin to default');
  await script.ask('set local enable_mergejoin to default');
}

/** Says how many source rows were taken for stored ones although they have a value that those lack. */
async function countUnconfirmed(merge: Merge, all: Column[], shared: Shared[], rest?: Unsettled): Promise<void> {
  const { script, plan, report } = merge;
  const uncompared = all.filter(({ name }) => {
    const column = shared.find((each) => each.name === name);
    return !column || column.since !== undefined || column.change === 'replaced';
  });
  if (uncompared.length === 0) return;
  // With a late column's usual value, a new pair has the hash that it had.
  const isNewPair = rest ? 'true' : `p.hash is distinct from t.${ROW_HASH}`;
  const paired = await script.count(
    `${plan.table} t join ${PAIRS} p on p.part = t.tableoid and p.place = t.ctid
     where ${isNewPair} and p.hash <> ${rowHash(plan, all, 't')}`,
  );
  const rows = paired + (rest?.unconfirmed ?? 0);
  if (rows > 0) report.warnings.push(pairedWithout(uncompared, rows, 'they have no value there to compare'));
}

/** A hash that is not the row's own is its source row's, from an earlier change of fields, and it still holds. */
async function keepEarlierPairs({ script, plan, columns, rows }: Merge): Promise<void> {
  await script.run(
    `insert into ${PAIRS}
select t.tableoid, t.ctid, t.${ROW_HASH} from ${plan.table} t where t.${ROW_HASH} <> ${rowHash(plan, columns, 't')}
union
select t.tableoid, t.ctid, t.${ROW_HASH} from ${plan.table} t
where t.${ROW_HASH} in (select ${rowHash(plan, columns, 's')} from ${rows} s)`,
  );
  await script.ask(`analyze ${PAIRS}`);
}

/**
 * A retyped column is compared by its converted values. It is left out only for a value that the source cannot have
 * kept, since a new row that differs only there would be taken for a stored one. Answers with the retyped columns
 * whose values all read as before.
 */
async function pairAcrossChanges(merge: Merge, shared: Shared[], also: Compared[]): Promise<string[]> {
  const { script, plan } = merge;
  const steady = shared.filter(({ change, since }) => !change && since === undefined);
  const conversions: Conversion[] = [];
  for (const column of shared) {
    if (column.change !== 'retyped') continue;
    conversions.push(await conversionOf(merge, column, conversions.length, steady));
  }
  const without = (left: Conversion[], convention = PLAIN): Pass['compare'] => {
    return (column) => {
      if (column.change === 'replaced' || left.some(({ name }) => name === column.name)) return undefined;
      if (column.change === 'inferred') return byMeaning(column, convention);
      if (column.change === 'rezoned') return rezoned(merge, column);
      return conversions.find(({ name }) => name === column.name) ?? asStored(column);
    };
  };
  let converted = 0;
  for (const convention of shared.some(({ change }) => change === 'inferred') ? CONVENTIONS : [PLAIN]) {
    converted += await pairByAge(merge, shared, { compare: without([], convention), also, among: 'true' });
  }

  const rewritten = conversions.filter((conversion) => conversion.rewritten);
  const cast = conversions.filter((conversion) => !conversion.rewritten);
  const passes = [
    ...(rewritten.length > 0 ? [{ left: rewritten, only: `not (row(${columnList(rewritten, 't')}) is null)` }] : []),
    ...cast.map((conversion) => ({ left: [...rewritten, conversion], only: conversion.unfit })),
  ];
  if (cast.length > 1) passes.push({ left: conversions, only: cast.map(({ unfit }) => unfit).join(' and ') });
  for (const { left, only } of passes) {
    if (!(await script.any(`${plan.table} t where ${only}`))) continue;
    const pairs = await pairByAge(merge, shared, { compare: without(left), only, also, among: 'true' });
    if (pairs > 0)
      merge.report.warnings.push(pairedWithout(left, pairs, 'the source gave new values with the new type'));
    converted += pairs;
  }

  const unaffected: string[] = [];
  for (const { name, t } of converted === 0 ? cast : []) {
    const differs = `${t}::text is distinct from ${columnOf('t', { name })}::text`;
    if (!(await script.any(`${plan.table} t where ${differs}`))) unaffected.push(name);
  }
  for (const { helper } of conversions) await script.ask(`drop function ${helper}`);
  return unaffected;
}

function pairedWithout(left: { name: string }[], pairs: number, why: string): string {
  return (
    `${pairs} stored ${pairs === 1 ? 'row was' : 'rows were'} recognised without ${columnList(left)}, as ${why}. ` +
    'A new row that differs only there from one that has left the source cannot be told from it, and is not appended.'
  );
}

function byMeaning(column: Shared, convention: Convention): Compared {
  return { t: meaningOf(columnOf('t', column), PLAIN), s: meaningOf(columnOf('s', column), convention) };
}

/** The same time on the clock, in the zone that the source has now. */
function rezoned({ plan, last }: Merge, column: Shared): Compared {
  const [before, now] = [last?.conversionZone ?? plan.timezone, plan.timezone].map(quoteText);
  return { t: `${columnOf('t', column)} at time zone ${before} at time zone ${now}`, s: columnOf('s', column) };
}

/** The youngest rows go first: they have values in the most columns, so their matches are the surest. */
async function pairByAge(merge: Merge, shared: Shared[], pass: Pass): Promise<number> {
  // Timestamps in UTC sort as their texts do.
  const times = [...new Set(shared.flatMap((column) => column.since ?? []))].sort().reverse();
  const unambiguous = pass.only !== undefined;
  let pairs = 0;
  for (const [index, time] of [...times, undefined].entries()) {
    const younger = times[index - 1];
    const age = [
      pass.among,
      pass.only ?? 'true',
      ...(time === undefined ? [] : [`t.${LOADED_AT} >= ${quoteText(time)}`]),
      ...(younger === undefined ? [] : [`t.${LOADED_AT} < ${quoteText(younger)}`]),
    ];
    const filled = shared.filter(({ since }) => since === undefined || (time !== undefined && since <= time));
    const unfilled = shared.filter((column) => !filled.includes(column));
    const on = [...filled.flatMap((column) => pass.compare(column) ?? []), ...pass.also];
    const texts = await widenedEarlier(merge, unfilled, age.join(' and '));
    for (const convention of texts.length > 0 ? CONVENTIONS : []) {
      const meanings = texts.map((column) => byMeaning(column, convention));
      pairs += await pair(merge, { on: [...on, ...meanings], among: age.join(' and '), unambiguous });
    }
    if (texts.length > 0) age.push(`row(${columnList(texts, 't')}) is null`);
    pairs += await pair(merge, { on, among: age.join(' and '), unambiguous });
  }
  return pairs;
}

/** Of the columns that are younger than these rows, those that were not added but became text, and so have values. */
async function widenedEarlier({ script, plan }: Merge, younger: Shared[], age: string): Promise<Shared[]> {
  if (!infersTypes(plan)) return [];
  const found: Shared[] = [];
  for (const column of younger.filter(({ type }) => isText(type))) {
    const valued = await script.ask(
      `select 1 from ${plan.table} t where ${age} and ${columnOf('t', column)} is not null limit 1`,
    );
    if (valued) found.push(column);
  }
  return found;
}
