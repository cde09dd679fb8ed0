import { openSession } from '../../db/connect';
import type { Endpoint } from '../../db/endpoint';
import type { ObjectReport } from '../../protocol/jobs';
import { objectReport } from '../run';
import { readRuns, recordObjects } from '../state/runs';

/** The result that an object's transaction committed in this run, if it did. */
export async function committedReport(
  { target, runId, name }: { target: Endpoint; runId: string; name: string },
  signal: AbortSignal,
): Promise<ObjectReport | undefined> {
  const session = await openSession(target, { signal });
  try {
    // Writing the same key waits for a transaction that is still committing, which reading it would not.
    await session.transaction(() => recordObjects(session, runId, [objectReport(name, 'failed')]), { rollBack: true });
    const [run] = await readRuns(session, runId);
    return run?.objects.find((object) => object.name === name);
  } finally {
    await session.close();
  }
}
