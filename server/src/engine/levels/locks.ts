import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { LevelSettings } from '../../protocol/levels';
import type { Control } from './control';

/** The level settings that the target records. */
export type Locks = Pick<LevelSettings, 'lockToManaged' | 'lockDefault' | 'default'>;

export async function readLocks(session: Session, { version }: Control): Promise<Locks> {
  if (version === 0) return { lockToManaged: true, lockDefault: false, default: 'managed' };
  const { rows } = await session.query<{ locks: string }>(
    `select json_object_agg(name, case name when 'default' then to_json(value) else value::json end) as locks
     from _tidemark_control.settings`,
  );
  return JSON.parse(rows[0]?.locks ?? '') as Locks;
}

export function refuseRelocking(recorded: Locks, wanted: Locks): void {
  if (recorded.lockToManaged || !wanted.lockToManaged) return;
  throw new Failure(
    'Lower levels were unlocked in this target, which cannot be undone, so it cannot be locked to managed again. ' +
      'Keep "lockToManaged: false" under settings.levels.',
  );
}

/** Audits each one that differs from the record. */
export async function recordLocks(session: Session, locks: Locks, reason: string | null): Promise<void> {
  for (const name of ['lockToManaged', 'default', 'lockDefault'] as const) {
    await session.query('select _tidemark_control.change_setting($1, $2, $3)', [name, String(locks[name]), reason]);
  }
}
