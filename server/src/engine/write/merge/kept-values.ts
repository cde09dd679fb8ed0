/** Replacing a keyless table's rows would wipe the columns that are no longer written, so their values are carried over. */
import { disabledColumnsOf } from '../../../catalog/model/target-names';
import { hashedColumns } from '../../read/plan';
import { columnList, columnOf, DELETED_AT, hashOf, LOADED_AT, ROW_HASH, type Column } from '../../target/columns';
import { isBrakeReleased, tripBrake } from './brake';
import type { Merge } from './merge';
import { byValue } from './pairing';

const KEPT = 'pg_temp.tidemark_kept';

export interface KeptValues {
  columns: { name: string }[];
  /** The columns by which a stored row is known again. */
  shared: Column[];
}

/** `replaced` is the table `t` with the condition on the rows that are about to go. Undefined when there is nothing to keep. */
export async function setAside(merge: Merge, replaced: string): Promise<KeptValues | undefined> {
  const { script, plan, last, altered } = merge;
  const { rows: plain } = await script.session.query<{ name: string }>(
    `select attname as name from pg_attribute
     where attrelid = $1::regclass and attnum > 0 and not (attisdropped or atthasdef or attnotnull) order by attnum`,
    [plan.table],
  );
  const written = new Set([
    LOADED_AT,
    ROW_HASH,
    ...(last?.flagsDeletes ? [DELETED_AT] : []),
    ...merge.columns.map(({ name }) => name),
  ]);
  const columns = plain.filter(({ name }) => !written.has(name));
  if (columns.length === 0) return undefined;
  const loaded = last && new Set(last.columns.map(({ name }) => altered.renamed.get(name) ?? name));
  const shared = hashedColumns(plan, merge.columns).filter(
    ({ name }) => !altered.added.includes(name) && (loaded?.has(name) ?? true),
  );
  const values = columns.map((column, index) => `${columnOf('t', column)} as v${index}`);
  const rows = await script.run(
    `create temporary table ${KEPT} on commit drop as
select ${numbered(shared, 't')}, ${values.join(', ')}
from ${replaced} and ${hasValue(columns)}`,
  );
  return rows > 0 ? { columns, shared } : undefined;
}

/**
 * A row that changed cannot be told from one that left and another that came, so its kept values would be lost. Those
 * of a disabled field are still in the source. Call it before the rows are deleted.
 */
export async function guardKeptValues(merge: Merge, kept: KeptValues): Promise<void> {
  const { script, plan, rows, report } = merge;
  const disabled = disabledColumnsOf(plan.object);
  const unpaired = `${KEPT} k where not exists (select from (select ${numbered(kept.shared, 's')} from ${rows} s) s where ${pairing(kept)})`;
  const lost = await script.count(unpaired);
  if (lost === 0) return;
  const irreplaceable = kept.columns.flatMap(({ name }, index) =>
    disabled.includes(name) ? [] : { name: `v${index}` },
  );
  const columns = columnList(kept.columns);
  const mayBeChanged =
    irreplaceable.length > 0 &&
    !isBrakeReleased(plan) &&
    (await script.any(`${unpaired} and ${hasValue(irreplaceable)}`)) &&
    (await hasNewRows(merge, kept));
  if (mayBeChanged) {
    tripBrake(
      merge,
      `${lost} of the rows of ${plan.table} changed or left the source. With no key to tell which, a changed row would ` +
        `lose its values in ${columns}, which the source does not have. Nothing was changed. Set a "candidateKey", ` +
        'or drop what is not needed from the table.',
    );
  }
  report.warnings.push(
    `${lost} of the replaced rows did not come back, and their values in ${columns} went with them.`,
  );
}

function hasNewRows({ script, plan, rows }: Merge, { shared }: KeptValues): Promise<boolean> {
  const staged = `select ${likenessOf(shared, 's')} from ${rows} s`;
  const stored = `select ${likenessOf(shared, 't')} from ${plan.table} t where ${shared.length > 0}`;
  return script.any(`(${staged} except all ${stored}) fresh`);
}

/** Inserts the staged rows, pairing each with at most one stored row, and answers with their number. */
export function insertWithKept({ script, plan, rows, columns }: Merge, kept: KeptValues): Promise<number> {
  return script.run(
    `insert into ${plan.table} (${columnList([...columns, ...kept.columns])})
select ${columnList(columns, 's')}, ${kept.columns.map((_, index) => `k.v${index}`).join(', ')}
from (select s.*, ${numbered(kept.shared, 's')} from ${rows} s) s left join ${KEPT} k on ${pairing(kept)}`,
  );
}

/** With no column in common, every row is like every other, so none is paired. */
function pairing({ shared }: KeptValues): string {
  return `k.tidemark_likeness = s.tidemark_likeness and k.tidemark_n = s.tidemark_n and ${shared.length > 0}`;
}

function likenessOf(shared: Column[], alias: string): string {
  return hashOf(shared.map((column) => byValue(columnOf(alias, column), column.type)));
}

function hasValue(columns: { name: string }[]): string {
  return `not (row(${columnList(columns)}) is null)`;
}

function numbered(shared: Column[], alias: string): string {
  const likeness = likenessOf(shared, alias);
  return `${likeness} as tidemark_likeness, row_number() over (partition by ${likeness}) as tidemark_n`;
}
