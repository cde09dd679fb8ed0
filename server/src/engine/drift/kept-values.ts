/** Replacing a keyless table's rows would wipe the columns that are no longer written, so their values are carried over. */
import { columnList, columnOf, LOADED_AT, ROW_HASH, type Column } from '../load/columns';
import type { Merge } from '../load/merge/merge';
import { byValue } from '../load/merge/pairing';
import { hashedColumns, hashOf } from '../load/merge/row-hash';

const KEPT = 'pg_temp.tidemark_kept';

export interface KeptValues {
  columns: { name: string }[];
  /** The columns by which a stored row is known again. */
  shared: Column[];
  rows: number;
}

/** Call it before the rows are deleted. Undefined when there is nothing to keep. */
export async function setAside(merge: Merge): Promise<KeptValues | undefined> {
  const { script, plan, last, altered } = merge;
  const { rows: plain } = await script.session.query<{ name: string }>(
    `select attname as name from pg_attribute
     where attrelid = $1::regclass and attnum > 0 and not (attisdropped or atthasdef or attnotnull) order by attnum`,
    [plan.table],
  );
  const written = new Set([LOADED_AT, ROW_HASH, ...merge.columns.map(({ name }) => name)]);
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
from ${plan.table} t where ${hasValue(columns)}`,
  );
  return rows > 0 ? { columns, shared, rows } : undefined;
}

/** Inserts the staged rows, pairing each with at most one stored row, and answers with their number. */
export async function insertWithKept(merge: Merge, kept: KeptValues): Promise<number> {
  const { script, plan, rows, columns, report } = merge;
  const staged = `(select s.*, ${numbered(kept.shared, 's')} from ${rows} s) s`;
  // With no column in common, every row is like every other.
  const pairing = `k.tidemark_likeness = s.tidemark_likeness and k.tidemark_n = s.tidemark_n and ${kept.shared.length > 0}`;
  const inserted = await script.run(
    `insert into ${plan.table} (${columnList([...columns, ...kept.columns])})
select ${columnList(columns, 's')}, ${kept.columns.map((_, index) => `k.v${index}`).join(', ')}
from ${staged} left join ${KEPT} k on ${pairing}`,
  );
  const lost = kept.rows - (await script.count(`${plan.table} where ${hasValue(kept.columns)}`));
  if (lost > 0) {
    report.warnings.push(
      `${lost} of the replaced rows changed or left the source, and their values in ${columnList(kept.columns)}, ` +
        'which is no longer loaded, went with them. With a "candidateKey", a changed row keeps such values.',
    );
  }
  return inserted;
}

function hasValue(columns: { name: string }[]): string {
  return `not (row(${columnList(columns)}) is null)`;
}

function numbered(shared: Column[], alias: string): string {
  const likeness = hashOf(shared.map((column) => byValue(columnOf(alias, column), column.type)));
  return `${likeness} as tidemark_likeness, row_number() over (partition by ${likeness}) as tidemark_n`;
}
