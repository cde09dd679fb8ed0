import { createHash } from 'node:crypto';
import type { Session } from '../../db/common/session';
import { PER_OBJECT } from './sql';

/** The advisory-lock key for something of Tidemark's. Such a lock ends with its session, so a crash leaves none. */
export function lockKey(...parts: string[]): string {
  return createHash('sha256')
    .update(JSON.stringify(['tidemark', ...parts]))
    .digest()
    .readBigInt64BE()
    .toString();
}

/** Selects the process ids that hold the lock whose key is in that parameter, in any database of the server. */
export function holdersOf(parameter: string): string {
  return `select pid from pg_locks
    where locktype = 'advisory' and objsubid = 1 and (classid::bigint << 32 | objid::bigint) = ${parameter}`;
}

/** Holds the lock until the transaction ends. `onWait` is called if another session has it. */
export async function lockForTransaction(session: Session, key: string, onWait?: () => void): Promise<void> {
  const { rows } = await session.query('select pg_try_advisory_xact_lock($1) as locked', [key], PER_OBJECT);
  if (rows[0]?.locked === 't') return;
  onWait?.();
  await session.query('select pg_advisory_xact_lock($1)', [key]);
}

/** Runs `work`, which may have transactions of its own, with the lock held. Does nothing if another session has it. */
export async function unlessLocked(session: Session, key: string, work: () => Promise<void>): Promise<void> {
  const { rows } = await session.query('select pg_try_advisory_lock($1) as locked', [key]);
  if (rows[0]?.locked !== 't') return;
  try {
    await work();
  } finally {
    if (session.usable) await session.query('select pg_advisory_unlock($1)', [key]);
  }
}
