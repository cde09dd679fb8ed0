/**
 * Tells a database from its copies. A physical copy of a PostgreSQL cluster has the cluster's number and every oid, so
 * an `identity` is the same in a clone, a standby and a restored backup.
 */
import type { ServerState, Session } from './session';

export interface KnownDatabase {
  identity: string;
  server?: ServerState;
}

/**
 * Whether the session is in that database, or in its primary or standby. A clone is another database.
 * `other` must have been looked at before this call.
 */
export async function leadsTo(session: Session, other: KnownDatabase): Promise<boolean> {
  const theirs = other.server;
  const ours = theirs && (await session.server?.());
  if (theirs && ours) {
    if (ours.database !== theirs.database) return false;
    if (ours.started === theirs.started) return true;
    // Few logins may see whom a standby follows, but it cannot be a server that it is ahead of.
    const mayBePair = ours.isStandby || (theirs.isStandby && !isBehind(ours, theirs));
    if (!mayBePair || !ours.showsCluster || !theirs.showsCluster) return mayBePair;
  }
  return (await session.identity()) === other.identity;
}

export async function databaseOf(session: Session): Promise<KnownDatabase> {
  return { identity: await session.identity(), server: await session.server?.() };
}

/** Whether a server may lack, or contradict, what was read under the same identity before. A clean restart does not. */
export function mayHaveDiverged(before: ServerState | undefined, now: ServerState | undefined): boolean {
  if (!before || !now) return false;
  if (before.statisticsSince !== now.statisticsSince) return true;
  return before.started !== now.started && (before.address !== now.address || isBehind(now, before));
}

function isBehind(server: ServerState, other: ServerState): boolean {
  return BigInt(server.nextTransaction) < BigInt(other.nextTransaction);
}
