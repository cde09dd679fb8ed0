import type { Session } from '../../db/session';
import type { ObjectReport } from '../../protocol/jobs';
import { objectReport } from '../run';
import { readRuns, recordObjects } from '../state/runs';

/** The report that an object's transaction committed in this run, if it did. */
export async function recordedReport(
  session: Session,
  { runId, name }: { runId: string; name: string },
): Promise<ObjectReport | undefined> {
  // Writing the same key waits for a transaction that is still committing, which reading it would not.
  await session.transaction(() => recordObjects(session, runId, [objectReport(name, 'failed')]), { rollBack: true });
  const [run] = await readRuns(session, runId);
  return run?.objects.find((object) => object.name === name);
}
