/** Work that commits exactly once: where the answer to its COMMIT is lost, the database is asked what became of it. */
import type { Endpoint } from '../../db/common/connector';
import { breakdownOf } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import { withSession } from '../../db/connect';
import { Failure, messageOf } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/runs';
import { readRuns, recordObjects } from '../state/runs';
import { objectReport } from './reports';
import { retrying, type Retry } from './retry';

/** How long an abort waits to learn whether it came too late. */
const LAST_LOOK_MS = 2000;

/** What one transaction does for a run. Its name is unique within the run. */
export interface Unit extends Retry {
  runId: string;
  /** Where it commits. */
  target: Endpoint;
}

/** Answers with the result that the unit committed, if it did. It waits for a transaction that is still committing. */
export type LookUp<T> = (session: Session, unit: Unit) => Promise<T | undefined>;

/** Retries an object's work, whose transaction also records its report unless `lookUp` knows better. */
export function once(
  unit: Unit,
  attempt: () => Promise<ObjectReport>,
  lookUp: LookUp<ObjectReport> = recordedReport,
): Promise<ObjectReport> {
  return retrying(unit, () => settled(unit, attempt, lookUp));
}

/** One attempt with a known outcome: it answers if the unit committed, and a transient error means that it did not. */
export async function settled<T>(unit: Unit, attempt: () => Promise<T>, lookUp: LookUp<T>): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    if (breakdownOf(error) !== 'in-doubt') throw error;
    const committed = await outcomeOf(unit, lookUp);
    if (committed === undefined) throw error;
    const message = `${unit.name}: the connection ended during the commit, which had gone through.`;
    unit.context.emit({ type: 'notice', message });
    return committed;
  }
}

async function outcomeOf<T>(unit: Unit, lookUp: LookUp<T>): Promise<T | undefined> {
  const { context, name, target } = unit;
  const look = (signal: AbortSignal): Promise<T | undefined> =>
    withSession(target, { signal }, (session) => lookUp(session, unit));
  try {
    return await retrying(unit, () => look(context.signal)).catch((error: unknown) => {
      if (!context.signal.aborted) throw error;
      return look(AbortSignal.timeout(LAST_LOOK_MS));
    });
  } catch (error) {
    const message =
      `Connection "${target.name}" ended during the commit, and whether that went through could not be looked up. ` +
      'It is all there or not at all; look before you repeat an appending population.';
    // An aborted object's report has no error.
    if (context.signal.aborted) context.emit({ type: 'notice', message: `${name}: ${message}` });
    throw new Failure(`${message} ${messageOf(error)}`, { cause: error });
  }
}

/** The report that an object's transaction committed in this run, if it did. */
async function recordedReport(
  session: Session,
  { runId, name }: { runId: string; name: string },
): Promise<ObjectReport | undefined> {
  // Writing the same key waits for a transaction that is still committing, which reading it would not.
  await session.transaction(() => recordObjects(session, runId, [objectReport(name, 'failed')]), { rollBack: true });
  const [run] = await readRuns(session, runId);
  return run?.objects.find((object) => object.name === name);
}
