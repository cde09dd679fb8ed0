import type { ReplicatedTable } from '../../../catalog/model/replication';
import type { Session } from '../../../db/common/session';
import { tableLock } from '../../state/tables';
import { lockForTransaction, unlessLocked } from '../../target/locks';
import { removeOldBackups } from './backups';
import { cleanStaging, stagingName } from './cleanup';
import { countWaiting, readDeployment, replicaLock } from './state';
import { cleanupHorizon, lastMergeTime, removeOldStatistics } from './statistics';

/** Removes what is past its retention. Each method answers with a sentence for each thing worth telling. */
export class Retention {
  /** For each table, what its last clean-up went by. Until that changes, another scan of staging would find nothing. */
  private readonly cleanedFor = new Map<string, string>();

  async removeRecords(session: Session, table: ReplicatedTable, now: Date): Promise<string[]> {
    await session.transaction(() => removeOldStatistics(session, table, now));
    const dropped = await session.transaction(() => removeOldBackups(session, table, now));
    return dropped.map((backup) => `Dropped the backup ${backup}, which was past its retention.`);
  }

  /** While a load writes to staging, this is left for the next wake. */
  async removeStagingRows(session: Session, table: ReplicatedTable, now: Date): Promise<string[]> {
    if (!table.enabled || !table.cleanupStaging) return [];
    let removed = 0;
    await unlessLocked(session, tableLock(stagingName(table)), async () => {
      const done = await session.transaction(() => this.clean(session, table, now));
      if (!done) return;
      this.cleanedFor.set(table.name, done.basis);
      removed = done.removed;
    });
    const rows = removed === 1 ? '1 merged row' : `${removed.toLocaleString('en')} merged rows`;
    return removed > 0 ? [`Removed ${rows} from staging.`] : [];
  }

  private async clean(
    session: Session,
    table: ReplicatedTable,
    now: Date,
  ): Promise<{ basis: string; removed: number } | undefined> {
    await lockForTransaction(session, replicaLock(table.name));
    const deployment = await readDeployment(session, table.name);
    const horizon = await cleanupHorizon(session, table, now);
    if (!deployment?.active || horizon === undefined) return undefined;
    const basis = JSON.stringify([horizon, await lastMergeTime(session, table.name)]);
    if (this.cleanedFor.get(table.name) === basis) return undefined;
    return { basis, removed: await cleanStaging(session, deployment, horizon) };
  }
}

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
