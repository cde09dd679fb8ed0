import { keepsVersions } from '../../../catalog/model/strategies';
import { Failure } from '../../../protocol/failure';
import { dedupes, type LoadPlan } from '../../read/plan';
import { endColumnOf, type LastLoad } from '../../state/tables';
import { DELETED_AT, isPresent } from '../../target/columns';
import type { TargetTable } from '../../target/inspect-table';
import { keyColumns } from '../../target/keys';
import type { Script } from '../../target/script';
import {
  applyChanges,
  CHANGES,
  deleteStep,
  findChanges,
  insertAll,
  insertStep,
  newValues,
  reportChanges,
  SAME_ROW,
  updateStep,
  WRITTEN,
} from '../merge/keyed-changes';
import type { Merge, WriteResult, WriteStrategy } from '../merge/merge';
import { rekey } from '../merge/rekey';
import { respellKeys } from '../merge/respell';
import { incomingIsOlder, oneRowPerKey } from '../merge/version';
import { addKeyIndex, hasKeyIndex } from '../table/indexes';

/** One row for each key. A key that has gone loses its row, or has it flagged. */
export const upsert: WriteStrategy = {
  ownColumns: ({ deletes }) => (deletes === 'soft' ? [{ name: DELETED_AT, type: 'timestamptz' }] : []),
  keepsRowsAsRead: (plan) => !dedupes(plan),
  write: mergeByKey,
  finish: ({ script, plan, table, columns }) => addKeyIndex(script, plan, table, keyColumns(plan.key, columns)),
};

async function mergeByKey(merge: Merge): Promise<WriteResult> {
  const { plan, table, report, columns } = merge;
  const key = keyColumns(plan.key, columns);
  const rows = await oneRowPerKey(merge, key);
  if (table.isNew) return insertAll(merge, rows);
  await respellKeys(merge, key);
  const surplus = hasKeyIndex(table, plan, key) ? 0 : await rekey(merge, key);

  const isSoft = plan.deletes === 'soft';
  const hasFlags = flagsDeletes(merge);
  const present = isPresent(hasFlags ? DELETED_AT : undefined, 't');
  const deletable = isSoft ? present : 'true';
  const counts = await findChanges(merge, rows, key, {
    among: 'true',
    deletable,
    outdated: `not (${present})`,
    kinds: { returned: `not (${present})`, older: incomingIsOlder(merge, key) ?? 'false' },
  });
  // A list of gone keys has only present rows, and not those that an earlier "deletes: soft" has left.
  if (hasFlags && plan.deletes === 'hard' && typeof merge.gone === 'object') counts.delete += await addFlagged(merge);
  await reportChanges(merge, counts, deletable, surplus);
  report.updated += counts.returned;
  if (plan.full && counts.older > 0) {
    report.warnings.push(
      `${counts.older} of the target's rows stayed as they are, being newer by the watermark than the source's. ` +
        'To follow the source back in time, use "fullDedupe".',
    );
  }
  await applyChanges(merge, counts, [
    isSoft ? updateStep(merge, ['delete'], [`${DELETED_AT} = now()`]) : deleteStep(merge, ['delete']),
    updateStep(merge, ['update', 'returned'], [...newValues(columns), ...(hasFlags ? [`${DELETED_AT} = null`] : [])]),
    insertStep(merge, ['insert']),
  ]);
  return { growth: counts.insert + counts.returned - report.deleted, written: WRITTEN };
}

/** Whether the table's `_deleted_at` is Tidemark's, and some rows may have it set. */
export function flagsDeletes({ plan, last, table }: Pick<Merge, 'plan' | 'last' | 'table'>): boolean {
  if (plan.columns.some(({ name }) => name === DELETED_AT)) return false;
  return plan.deletes === 'soft' || endColumnOf(last, table) === DELETED_AT;
}

/** Fails where Tidemark's flags would pass for the source's values or rows, or other values for its flags. */
export async function refuseMixedFlags(
  script: Script,
  plan: LoadPlan,
  table: TargetTable,
  last: LastLoad | null,
): Promise<void> {
  const hasValues = async (): Promise<boolean> =>
    table.columns.some(({ name }) => name === DELETED_AT) &&
    (await script.any(`${plan.table} where ${DELETED_AT} is not null`));
  if (!last?.flagsDeletes) {
    if (!last || plan.object.deletes !== 'soft' || !(await hasValues())) return;
    throw new Failure(
      `${plan.table} has values of its own in ${DELETED_AT}, which "deletes: soft" would overwrite. ` +
        'Rename or drop that column, or set another "table" on the object.',
    );
  }
  const isAppend = keepsVersions(plan.object.mergeStrategy);
  const isTaken = plan.columns.some(({ name }) => name === DELETED_AT) && !(plan.full && plan.deletes === 'hard');
  if (!(isAppend || isTaken) || !(await hasValues())) return;
  const cause = isAppend ? '"append" has no such rows' : `the source now has a field ${DELETED_AT} too`;
  throw new Failure(
    `${plan.table} has soft-deleted rows, which would pass for present ones, since ${cause}. ` +
      'First remove them with a full load under "deletes: hard", or set another "table" on the object.',
  );
}

function addFlagged({ script, plan }: Merge): Promise<number> {
  return script.run(
    `insert into ${CHANGES} (_tidemark_change, _tidemark_part, _tidemark_place)
select 'delete', t.tableoid, t.ctid from ${plan.table} t
where t.${DELETED_AT} is not null and not exists (select from ${CHANGES} c where ${SAME_ROW})`,
  );
}
