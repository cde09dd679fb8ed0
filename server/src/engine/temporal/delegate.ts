/** The caller's side of a batch on Temporal: it records the run, starts the workflow, and follows it in the target. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../db/session';
import { Failure, messageOf } from '../../protocol/failure';
import type { RunReport } from '../../protocol/jobs';
import { batchRunOf, unlessRunning, type Attempt, type BatchJob } from '../batch/execute';
import { planSteps } from '../batch/steps';
import { Connections } from '../connections';
import { retrying } from '../retry/retrying';
import { objectReport } from '../run';
import { recordParts } from '../state/run-parts';
import { readRuns, recordAbortRequest, recordObjects, recordRunStart } from '../state/runs';
import { idleQueueNotice, withClient } from './client';
import { WORKFLOW, type Order } from './contract';
import { endStep } from './ending';
import { settledRun } from './liveness';
import { orderFor } from './order';
import { refuseEmbeddedTarget, type TemporalServer } from './server';

const POLL_MS = 500;
const POLLS_BETWEEN_QUESTIONS = 10;

/** Answers with nothing if the batch is running. */
export async function delegateBatch(
  job: BatchJob,
  server: TemporalServer,
  attemptOf: (recorder: Session) => Promise<Attempt>,
): Promise<RunReport | undefined> {
  const { project, batch, context } = job;
  refuseEmbeddedTarget(project);
  // A Temporal that is down leaves no run.
  const notice = await withClient(server, project.folder, (client) => idleQueueNotice(client, server));
  const order = orderFor(project, batch);
  const started = await unlessRunning(job, async (recorder) => {
    const attempt = await attemptOf(recorder);
    // This process does not speak for the run, which outlives it.
    const run = batchRunOf({ ...job, context: { ...context, watch: undefined } }, attempt);
    const { runId } = run.report;
    const workflowId = `tidemark-${runId}`;
    run.report.workflow = { id: workflowId, server: server.label };
    const finished = planSteps(project.catalog, batch, attempt.earlier ?? []).flatMap(({ name, finishedIn }) =>
      finishedIn === undefined ? [] : { ...objectReport(name, 'skipped'), runId: finishedIn },
    );
    context.signal.throwIfAborted();
    await recorder.transaction(async () => {
      await recordSharedRun(recorder, run.report, order);
      await recordObjects(recorder, runId, finished);
    });
    run.announce(order.steps.map(({ name }) => name));
    const options = { workflowId, taskQueue: server.taskQueue, args: [{ ...order, runId }] };
    await withClient(server, project.folder, (client) => client.workflow.start(WORKFLOW, options)).catch(
      async (error: unknown) => {
        // If it did start, it finds its run ended.
        const name = order.steps.find((step) => !finished.some((line) => line.name === step.name))?.name;
        if (name === undefined) throw error;
        await recordObjects(recorder, runId, [run.failure(name, error)]);
        await endStep(recorder, runId, { name, continueOnError: false }, null);
      },
    );
    return runId;
  });
  if (started === undefined) return undefined;
  if (notice) context.emit({ type: 'notice', message: notice });
  return follow(job, started);
}

export async function recordSharedRun(session: Session, run: RunReport, { steps }: Order): Promise<void> {
  await recordRunStart(session, run);
  await recordParts(session, run.runId, steps);
}

async function follow({ project, context }: BatchJob, runId: string): Promise<RunReport> {
  // An abort is a request to the workers, whose rollback is then waited for.
  const patient = { signal: new AbortController().signal, emit: context.emit };
  const connections = new Connections(patient.signal);
  const look = (poll: number): Promise<RunReport | undefined> =>
    connections.targets.use(project.target(), async (session) => {
      if (context.signal.aborted) await recordAbortRequest(session, runId);
      const [run] = await readRuns(session, runId);
      return run && settledRun(project, session, run, poll % POLLS_BETWEEN_QUESTIONS === 0);
    });
  const told = new Set<string>();
  try {
    for (let poll = 1; ; poll++, await sleep(POLL_MS)) {
      const run = await retrying({ context: patient, name: runId }, () => look(poll));
      if (!run) throw new Failure('It is no longer in the target.');
      for (const report of run.objects.filter(({ name }) => !told.has(name))) {
        told.add(report.name);
        context.emit({ type: 'object', report });
      }
      if (run.status !== 'running') return run;
      for (const progress of run.progress ?? []) {
        if (progress.phase !== 'waiting') context.emit({ type: 'progress', ...progress });
      }
    }
  } catch (error) {
    const message = `Lost sight of run ${runId}, which the workers may yet finish. See "tidemark runs ${runId}".`;
    throw new Failure(`${message} ${messageOf(error)}`, { cause: error });
  } finally {
    await connections.close();
  }
}
