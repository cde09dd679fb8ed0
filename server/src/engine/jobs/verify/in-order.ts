/** Passes over the rows whose bytes are the same in the source and in the table, so that only the others are staged. */
import { Comparison } from '../../read/changes/comparison';
import type { RowsRead } from '../../read/read-into';
import type { RejectedRows } from '../../read/rejected-rows';
import { needsStage, STAGE } from '../../read/stage';
import { columnList, isPresent } from '../../target/columns';
import { keyColumns } from '../../target/keys';
import { strategyNameOf } from '../../write/strategies';
import type { Sides } from './sides';

const TABLES = { differing: STAGE, absent: 'pg_temp.tidemark_absent_keys' };

export async function comparisonInOrder({ script, plan, table, end }: Sides): Promise<Comparison | undefined> {
  const isByKey = ['upsert', 'history'].includes(strategyNameOf(plan));
  return isByKey && !needsStage(plan) ? Comparison.of(script, plan, { table, end }, plan.columns, TABLES) : undefined;
}

/**
 * The sides without the `same` rows that were passed over. Undefined unless those and the rest add up to the table, as they
 * do not when a row has a NULL in its key, or the index is damaged.
 */
export async function withoutSameRows(
  sides: Sides,
  same: number,
  read: RowsRead,
  rejects: RejectedRows,
): Promise<Sides | undefined> {
  const { script, plan, shared, stored, end } = sides;
  // The earlier copies of such rejects are looked for among all the rows.
  if (rejects.hasUnknownKeys) return undefined;
  const key = columnList(keyColumns(plan.key, shared));
  const keys = `select ${key} from ${TABLES.differing} union all select ${key} from ${TABLES.absent}`;
  const rest = `(select * from ${stored} t where (${key}) in (${keys}))`;
  await script.ask('set local enable_indexonlyscan = off');
  const targetRows = await script.count(`${plan.table} where ${isPresent(end)}`);
  if (targetRows !== same + (await script.count(`${rest} t`))) return undefined;
  return { ...sides, narrowed: { stored: rest, sourceRows: read.rows, targetRows } };
}
