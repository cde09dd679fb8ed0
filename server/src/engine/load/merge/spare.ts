import { quoteName } from '../../../sql/quote';
import type { Column } from '../columns';
import { keysMatch } from '../keys';
import type { RejectedRows } from '../rejected-rows';
import { STAGE, stagedRows } from '../stage';
import { sharedColumns } from './changed-fields';
import type { Merge } from './merge';
import { asStored, likeness } from './pairing';
import { hashedColumns } from './row-hash';

const REJECTED_KEYS = 'pg_temp.tidemark_rejected_keys';

/**
 * A rejected row is absent from the stage but not from the source, so its target row must stay. Takes such deletions
 * out of `changes`, and answers with their number.
 */
export async function spareRejectedKeys(merge: Merge, key: Column[], changes: string): Promise<number> {
  const { script, plan, rejects, report } = merge;
  if (rejects.count === 0) return 0;
  if (rejects.hasUnknownKeys) {
    const spared = await script.run(`delete from ${changes} where _tidemark_change = 'delete'`);
    report.warnings.push(
      `No row was deleted, though ${spared} of the target's were not read: a rejected row's key cannot be told, ` +
        'and it may be one of them.',
    );
    return spared;
  }
  return script.run(
    `delete from ${changes} c using ${plan.table} t, ${await stageRejectedKeys(merge, rejects)} s
where c._tidemark_change = 'delete' and t.tableoid = c._tidemark_part and t.ctid = c._tidemark_place
  and ${keysMatch(key, new Set(plan.key))}`,
  );
}

/** With no key, a rejected row's earlier copy cannot be told from a row that has changed or gone, so none is spared. */
export async function warnOfEarlierCopies(merge: Merge): Promise<void> {
  const { script, plan, rows, table, rejects, report } = merge;
  if (rejects.count === 0 || table.isNew) return;
  const on = hashedColumns(plan, sharedColumns(merge)).map(asStored);
  const unread = await script.count(
    `(select ${likeness(on, 't')} from ${plan.table} t except all select ${likeness(on, 's')} from ${rows} s) as unread`,
  );
  if (unread === 0) return;
  report.warnings.push(
    `${unread} of the replaced rows did not come back, and a rejected row's earlier copy may be among them. ` +
      'With a "candidateKey", that copy stays until the row is mended.',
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
