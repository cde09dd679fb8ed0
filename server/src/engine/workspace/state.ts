import type { Session } from '../../db/session';

/** A released migration: it never changes. */
export const WORKSPACE_TABLES: string[] = [
  `create table _tidemark.workspaces (
     name text primary key,
     created_at timestamptz not null default now()
   )`,
];

/** The first call for a workspace gives it its creation date. */
export async function recordFirstUse(session: Session, workspace: string): Promise<void> {
  await session.query('insert into _tidemark.workspaces (name) values ($1) on conflict do nothing', [workspace]);
}
