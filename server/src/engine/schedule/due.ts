import type { ReplicatedTable } from '../../catalog/replication';
import type { Session } from '../../db/session';
import { countWaiting, readDeployment, replicaLock } from '../replication/state';
import { lastMergeTime } from '../replication/statistics';
import { lockForTransaction } from '../state/locks';

/** Whether the table calls for a merge, or for its deactivation. It waits for a merge that is under way. */
export function isDue(session: Session, table: ReplicatedTable, now: Date): Promise<boolean> {
  return session.transaction(async () => {
    await lockForTransaction(session, replicaLock(table.name));
    const deployment = await readDeployment(session, table.name);
    if (!deployment?.active) return false;
    if (!table.enabled) return true;
    const waiting = await countWaiting(session, deployment);
    if (waiting === 0) return false;
    if (waiting >= (table.deltaSize ?? Infinity)) return true;
    const last = await lastMergeTime(session, table.name);
    return !last || now.getTime() - last.getTime() >= table.mergePeriod * 1000;
  });
}
