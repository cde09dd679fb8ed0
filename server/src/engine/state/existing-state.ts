import type { Endpoint } from '../../db/common/connector';
import type { Session } from '../../db/common/session';
import { databaseExists, withSession } from '../../db/connect';
import { recoverPromotions } from './promotions';
import { prepareTarget, stateVersion } from './schema';

/** Runs `work` on the target's state, migrated and recovered if need be. Where there is no state yet, it creates nothing. */
export async function withExistingState<T>(
  target: Endpoint,
  signal: AbortSignal | undefined,
  work: (session: Session) => Promise<T>,
): Promise<T | undefined> {
  if (!(await databaseExists(target))) return undefined;
  return withSession(target, { signal }, async (session) => ((await openState(session)) ? work(session) : undefined));
}

/** Migrates and recovers the state, and answers whether there is one. Opens its own transactions. */
async function openState(session: Session): Promise<boolean> {
  if ((await stateVersion(session)) === 0) return false;
  await session.transaction(() => prepareTarget(session, []));
  await recoverPromotions(session);
  return true;
}
