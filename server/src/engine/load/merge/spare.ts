import { quoteName } from '../../../sql/quote';
import type { Column } from '../columns';
import { keysMatch } from '../keys';
import type { RejectedRows } from '../rejected-rows';
import { STAGE, stagedRows } from '../stage';
import { spareEarlierCopies, IS_EARLIER_COPY } from './earlier-copies';
import type { Merge } from './merge';

const REJECTED_KEYS = 'pg_temp.tidemark_rejected_keys';

/**
 * A rejected row is absent from the stage but not from the source, so its target row must stay. Takes such deletions
 * out of `changes`, and answers with their number.
 */
export async function spareRejectedKeys(merge: Merge, key: Column[], changes: string): Promise<number> {
  const { script, plan, rejects } = merge;
  if (rejects.count === 0) return 0;
  const deletion = `c._tidemark_change = 'delete' and t.tableoid = c._tidemark_part and t.ctid = c._tidemark_place`;
  const byKey = await script.run(
    `delete from ${changes} c using ${plan.table} t, ${await stageRejectedKeys(merge, rejects)} s
where ${deletion} and ${keysMatch(key, new Set(plan.key))}`,
  );
  const unread = `(select _tidemark_part as part, _tidemark_place as place from ${changes} where _tidemark_change = 'delete')`;
  if (!rejects.hasUnknownKeys || (await spareEarlierCopies(merge, unread)) === 0) return byKey;
  return (
    byKey +
    (await script.run(`delete from ${changes} c using ${plan.table} t where ${deletion} and ${IS_EARLIER_COPY}`))
  );
}

/** Puts the known keys of the rejected rows in the target. Answers with them as rows of the target's types. */
export async function stageRejectedKeys(
  { script, plan, incoming, columns }: Pick<Merge, 'script' | 'plan' | 'incoming' | 'columns'>,
  rejects: RejectedRows,
): Promise<string> {
  await script.run(`create temporary table ${REJECTED_KEYS} (like ${STAGE}) on commit drop`);
  await script.session.copyIn(
    { table: REJECTED_KEYS, columns: plan.key.map(quoteName), format: 'text' },
    rejects.keys.read(),
  );
  return stagedRows(plan, incoming, columns, REJECTED_KEYS);
}
