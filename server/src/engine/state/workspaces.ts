import type { Session } from '../../db/common/session';

/** The first call for a workspace gives it its creation date. */
export async function recordFirstUse(session: Session, workspace: string): Promise<void> {
  await session.query('insert into _tidemark.workspaces (name) values ($1) on conflict do nothing', [workspace]);
}
