import type { Session } from '../../db/session';
import type { Level } from '../../protocol/levels';
import { storable } from '../state/storable';

export interface FirstLevel {
  /** An object's full name, or a source's name. */
  subject: string;
  level: Level;
  /** With one, a lower level is audited. */
  reason?: string;
}

/** Records the levels of subjects that have none yet, which any loading login may. */
export async function enrol(session: Session, levels: FirstLevel[]): Promise<void> {
  if (levels.length === 0) return;
  await session.query(
    `select _tidemark_control.enrol(subject, level, reason)
     from jsonb_to_recordset($1) as given (subject text, level text, reason text)`,
    [JSON.stringify(levels)],
  );
}

export async function recordMove(
  session: Session,
  move: { name: string; from: Level; to: Level },
  reason: string | undefined,
): Promise<void> {
  await session.query('select _tidemark_control.change_level($1, $2, $3, $4)', [
    move.name,
    move.from,
    move.to,
    reason === undefined ? null : storable(reason),
  ]);
}
