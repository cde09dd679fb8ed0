import type { Batch } from '../../../catalog/model/workspace';
import type { Session } from '../../../db/common/session';
import { openSession } from '../../../db/connect';
import { capabilitiesOf } from '../../../db/registry';
import { Failure } from '../../../protocol/failure';
import type { RunReport } from '../../../protocol/runs';
import type { JobContext } from '../../runtime/context';
import type { Project } from '../../runtime/project';
import { newRunId } from '../../runtime/reports';
import type { RunStart } from '../../runtime/run';
import { statusFilesOf } from '../../runtime/status-files';
import { recordParts } from '../../state/run-parts';
import { readRuns, readStepRuns, recordRunStart, unendedBatchRuns } from '../../state/runs';
import { prepareTarget } from '../../state/schema';
import { unlessLocked } from '../../target/locks';
import type { Order } from '../temporal/contract';
import { isAlive } from '../temporal/liveness';
import { batchLock } from './lease';

export interface BatchJob {
  project: Project;
  batch: Batch;
  context: JobContext;
}

export interface Attempt extends Pick<RunReport, 'runTime' | 'restartOf'> {
  /** The steps' runs from the attempts that this one continues. */
  earlier?: RunReport[];
  /** Commits together with the record of the run's start. */
  claim?(session: Session): Promise<void>;
}

/** Runs `work` unless the batch is running, and keeps it from starting elsewhere meanwhile. */
export async function unlessRunning<T>(job: BatchJob, work: (recorder: Session) => Promise<T>): Promise<T | undefined> {
  const { project, batch } = job;
  const target = project.target();
  // Its one session would be waited for, or else shared along with its locks.
  const live = (await statusFilesOf(target)?.liveRuns()) ?? [];
  if (live.some((run) => run.batch === batch.name)) return undefined;
  // It has no signal, since it must outlive an abort in order to record it.
  const recorder = await openSession(target, { create: 'yes' });
  try {
    await recorder.transaction(() => prepareTarget(recorder, []));
    let result: T | undefined;
    await unlessLocked(recorder, batchLock(batch.name), async () => {
      // A run on Temporal is without the lock, and so is one that has just lost its session.
      if (capabilitiesOf(target).singleSession || !(await isUnderWay(job, recorder))) result = await work(recorder);
    });
    return result;
  } finally {
    await recorder.close();
  }
}

async function isUnderWay({ project, batch }: BatchJob, recorder: Session): Promise<boolean> {
  for (const run of await unendedBatchRuns(recorder, batch.name)) {
    if (await isAlive(project, recorder, run)) return true;
  }
  return false;
}

export function batchRunStart(
  { project, batch, context }: BatchJob,
  attempt: Attempt,
): RunStart & { details: { runId: string } } {
  const startedAt = new Date().toISOString();
  const runTime = attempt.runTime ?? { at: startedAt, timezone: batch.timezone };
  const details = { runId: newRunId(startedAt), startedAt, batch: batch.name, restartOf: attempt.restartOf, runTime };
  return { kind: 'batch', project, context, details };
}

export function batchNamed(project: Project, name: string): Batch {
  project.refuseErrors((about) => about.batch === name);
  const batch = project.catalog.batches.get(name);
  if (batch) return batch;
  const known = [...project.catalog.batches.keys()].join(', ') || 'none';
  throw new Failure(`There is no batch "${name}". Add it under "batches" (defined: ${known}).`);
}

/** The steps' runs of the run that is restarted, and of those that it continued in its turn. */
export async function earlierSteps(session: Session, restartOf: string | undefined): Promise<RunReport[]> {
  const earlier: RunReport[] = [];
  for (let id = restartOf; id !== undefined; id = (await readRuns(session, id))[0]?.restartOf) {
    earlier.push(...(await readStepRuns(session, id)));
  }
  return earlier;
}

export async function recordSharedRun(session: Session, run: RunReport, { steps }: Order): Promise<void> {
  await recordRunStart(session, run);
  await recordParts(session, run.runId, steps);
}

/** Runs a batch to its end, here or elsewhere. Answers with nothing if the batch is running already. */
export type Executor = (
  job: BatchJob,
  attemptOf: (recorder: Session) => Promise<Attempt | undefined>,
) => Promise<RunReport | undefined>;
