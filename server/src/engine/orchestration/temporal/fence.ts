/** Temporal gives a silent worker's unit to another, though the first may be alive. The second shuts it out. */
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { Session } from '../../../db/common/session';
import { holdersOf } from '../../target/locks';

const NOT_ALLOWED = '42501';

/** Ends every other session that holds `key` without `ownKey`, and waits until they are gone. */
export async function evict(session: Session, key: string, ownKey: string | null): Promise<void> {
  const rivals = `${holdersOf('$1')} except ${holdersOf('$2')} except select pg_backend_pid()`;
  while ((await session.query(rivals, [key, ownKey])).rows.length > 0) {
    await session.query(`select pg_terminate_backend(pid) from (${rivals}) rivals`, [key, ownKey]).catch((error) => {
      // Another login's session can only be waited for.
      if (!(error instanceof DatabaseFailure && error.code === NOT_ALLOWED)) throw error;
    });
    await sleep(50);
  }
}
