import { databaseExists, openSession } from '../../db/connect';
import type { Endpoint } from '../../db/endpoint';
import type { Session } from '../../db/session';
import { recoverPromotions } from '../levels/temporary-promotion';
import { prepareTarget, stateVersion } from './schema';

/** Runs `work` on the target's state, migrated and recovered if need be. Where there is no state yet, it creates nothing. */
export async function withExistingState<T>(
  target: Endpoint,
  signal: AbortSignal | undefined,
  work: (session: Session) => Promise<T>,
): Promise<T | undefined> {
  if (!databaseExists(target)) return undefined;
  const session = await openSession(target, { signal });
  try {
    if ((await stateVersion(session)) === 0) return undefined;
    await session.transaction(() => prepareTarget(session, []));
    await recoverPromotions(session);
    return await work(session);
  } finally {
    await session.close();
  }
}
