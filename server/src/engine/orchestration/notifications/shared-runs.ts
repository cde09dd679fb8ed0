import type { Session } from '../../../db/common/session';
import type { JobContext } from '../../runtime/context';
import type { Project } from '../../runtime/project';
import { claimSharedRuns } from '../../state/announcements';
import { readStoredRuns } from '../../state/runs';

/** Hands the watcher the runs on Temporal that have ended since anyone looked: all, or one batch's. Never fails. */
export async function watchSharedRuns(
  session: Session,
  project: Project,
  { watcher }: JobContext,
  batchRunId?: string,
): Promise<void> {
  const claimed = await claimSharedRuns(session, batchRunId).catch(() => []);
  const runs = claimed.length > 0 ? await readStoredRuns(session, claimed).catch(() => []) : [];
  for (const run of runs.toReversed()) await watcher?.ended(run, project);
}
