/** Ends the steps and runs that workers share. It needs the target alone, so a worker that refuses the work can do it. */
import type { Session } from '../../../db/common/session';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import { finished, objectReport, summed } from '../../runtime/reports';
import { removeParts, stepRunOf } from '../../state/run-parts';
import { isAbortRequested, readRuns, recordObjects, runLock, saveRun } from '../../state/runs';
import { lockForTransaction, lockKey } from '../../target/locks';
import type { Order, Trouble } from './contract';
import { evict } from './fence';

export type Cause = Trouble | 'gone';

export const CAUSES: Record<Exclude<Cause, 'cancelled'>, string> = {
  catalog:
    "A worker refused the work, because its catalog differs from the caller's. Give every worker the same " +
    '*.catalog.yaml files, and after a change let "tidemark schedule" see it.',
  environment:
    "A worker refused the work, because its environment differs from the caller's. Give both the same --env, " +
    'and each environment a task queue of its own.',
  target:
    "A worker refused the work, because its target is not the caller's. Give each target a task queue of its own, " +
    "and check the workers' variables.",
  unavailable: 'The workers gave up after many attempts. Their logs say why; restart the run once that is fixed.',
  silent: 'Each worker that took it fell silent, perhaps for lack of memory. Restart the run once that is fixed.',
  gone: 'Its Temporal workflow ended before the run did. What had not committed was rolled back; restart the run.',
};

type Status = 'next' | 'succeeded' | 'failed' | 'aborted';

export async function endStep(
  session: Session,
  runId: string,
  step: Order['steps'][number],
  cause: Cause | null,
  { isLast = false } = {},
): Promise<Status> {
  const stepRunId = await stepRunOf(session, runId, step.name);
  // A worker that was given up on must not commit after its unit is recorded as failed.
  if (stepRunId !== undefined) await evict(session, runLock(stepRunId), null);
  return session.transaction(async () => {
    await lockForTransaction(session, lockKey('ending', runId));
    const [run] = await readRuns(session, runId);
    if (run?.status !== 'running') return !run || run.status === 'skipped' ? 'failed' : run.status;
    const isAborted = cause === 'cancelled' || (await isAbortRequested(session, runId));
    const error = isAborted || cause === null ? null : CAUSES[cause];
    const recorded = run.objects.find(({ name }) => name === step.name);
    const own =
      stepRunId === undefined ? undefined : await endStepRun(session, stepRunId, isAborted, recorded?.error ?? error);
    const line = recorded ?? lineOf(step.name, own, isAborted, error);
    const lines = recorded ? [] : [line];
    const isStopped = line.status === 'aborted' || (line.status === 'failed' && !step.continueOnError);
    const rest = (run.progress ?? []).filter(({ name }) => name !== step.name);
    const goesOn = rest.length > 0 && !isStopped && !isAborted && !isLast;
    for (const [index, { name }] of goesOn ? [] : rest.entries()) {
      lines.push(objectReport(name, isAborted && !isStopped && index === 0 ? 'aborted' : 'skipped'));
    }
    await recordObjects(session, runId, lines);
    if (goesOn) return 'next';
    const isUnexplained = isLast && line.status !== 'failed' && rest.length > 0;
    const ended = await end(session, {
      ...run,
      objects: [...run.objects, ...lines],
      error: isUnexplained ? error : null,
    });
    return ended.status === 'aborted' || ended.status === 'failed' ? ended.status : 'succeeded';
  });
}

/** Ends a run that no worker will take further. */
export async function abandon(session: Session, run: RunReport, cause: Cause): Promise<void> {
  const name = run.progress?.[0]?.name ?? run.objects.at(-1)?.name;
  if (name === undefined) await end(session, run);
  else await endStep(session, run.runId, { name, continueOnError: false }, cause, { isLast: true });
}

/** Ends a step's run that has outlived its batch's, as when a worker that was given up on wakes and records it. */
export async function endStray(session: Session, stepRunId: string, batchRun: RunReport): Promise<void> {
  const isAborted = batchRun.status === 'aborted';
  await session.transaction(async () => {
    await lockForTransaction(session, lockKey('ending', batchRun.runId));
    await endStepRun(session, stepRunId, isAborted, isAborted ? null : CAUSES.gone);
  });
}

async function endStepRun(
  session: Session,
  runId: string,
  isAborted: boolean,
  error: string | null,
): Promise<RunReport | undefined> {
  const [run] = await readRuns(session, runId);
  if (run?.status !== 'running') return run;
  const unreported = (name: string): ObjectReport => {
    if (isAborted) return objectReport(name, 'aborted');
    return error === null ? objectReport(name, 'failed', CAUSES.silent) : objectReport(name, 'skipped');
  };
  const rest = (run.progress ?? []).map(({ name }) => unreported(name));
  await recordObjects(session, runId, rest);
  const objects = [...run.objects, ...rest];
  // With no objects, it was cut short before it had a plan.
  const status = isAborted && objects.length === 0 ? 'aborted' : undefined;
  const wasCutShort = rest.length > 0 || objects.length === 0;
  return end(session, { ...run, objects, error: run.error ?? (wasCutShort ? error : null) }, status);
}

function lineOf(name: string, own: RunReport | undefined, isAborted: boolean, error: string | null): ObjectReport {
  if (!own) return isAborted ? objectReport(name, 'aborted') : objectReport(name, 'failed', error ?? CAUSES.silent);
  return { ...summed(name, own), seconds: (Date.parse(own.finishedAt ?? '') - Date.parse(own.startedAt)) / 1000 };
}

async function end(session: Session, run: RunReport, status?: 'aborted'): Promise<RunReport> {
  const ended = { ...run, ...finished(run), ...(status && { status }) };
  await saveRun(session, ended);
  await removeParts(session, run.runId);
  return ended;
}
