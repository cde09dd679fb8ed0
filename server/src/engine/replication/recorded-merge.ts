import type { ReplicatedTable } from '../../catalog/replication';
import type { Session } from '../../db/session';
import type { ObjectReport } from '../../protocol/jobs';
import { objectReport } from '../run';
import { lockForTransaction } from '../state/locks';
import { labelOf } from './definition';
import { replicaLock } from './state';

/** The report of the table's merge in this run, from the statistics that commit with it, if it did commit. */
export function recordedMerge(
  session: Session,
  table: ReplicatedTable,
  runId: string,
): Promise<ObjectReport | undefined> {
  const read = async (): Promise<ObjectReport | undefined> => {
    // A merge that is still committing holds it.
    await lockForTransaction(session, replicaLock(table.name));
    const { rows } = await session.query<{ counts: string }>(
      `select to_json(m) as counts from (select read, inserted, updated, deleted, rejected, seconds
       from _tidemark.merges where name = $1 and run_id = $2) m`,
      [table.name, runId],
    );
    if (!rows[0]) return undefined;
    const counts = JSON.parse(rows[0].counts) as Partial<ObjectReport>;
    return { ...objectReport(table.name, 'succeeded'), ...counts, table: labelOf(table.objects.table) };
  };
  return session.transaction(read, { rollBack: true });
}
