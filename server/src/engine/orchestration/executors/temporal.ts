/** The caller's side of a batch on Temporal: it records the run, starts the workflow, and follows it in the target. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf } from '../../../protocol/failure';
import type { RunReport } from '../../../protocol/runs';
import { Connections } from '../../runtime/connections';
import { failureReport, objectReport } from '../../runtime/reports';
import { retrying } from '../../runtime/retry';
import { newRunReport } from '../../runtime/run';
import { readRuns, recordAbortRequest, recordObjects } from '../../state/runs';
import { orderFor } from '../batches/order';
import { batchRunStart, recordSharedRun, unlessRunning, type BatchJob, type Executor } from '../batches/start';
import { planSteps } from '../batches/steps';
import { watchSharedRuns } from '../notifications/shared-runs';
import { idleQueueNotice, withClient } from '../temporal/client';
import { WORKFLOW } from '../temporal/contract';
import { endStep } from '../temporal/ending';
import { settledRun } from '../temporal/liveness';
import { refuseEmbeddedTarget, type TemporalServer } from '../temporal/server';

const POLL_MS = 500;
const POLLS_BETWEEN_QUESTIONS = 10;

export function executeOn(server: TemporalServer): Executor {
  return (job, attemptOf) => delegate(job, server, attemptOf);
}

async function delegate(
  job: BatchJob,
  server: TemporalServer,
  attemptOf: Parameters<Executor>[1],
): Promise<RunReport | undefined> {
  const { project, batch, context } = job;
  refuseEmbeddedTarget(project);
  // A Temporal that is down leaves no run.
  const notice = await withClient(server, project.folder, (client) => idleQueueNotice(client, server));
  const order = orderFor(project, batch);
  const started = await unlessRunning(job, async (recorder) => {
    const attempt = await attemptOf(recorder);
    if (!attempt) return undefined;
    // This process does not speak for the run, which outlives it.
    const report = newRunReport(batchRunStart(job, attempt));
    const { runId, environment, target } = report;
    const workflowId = `tidemark-${runId}`;
    report.workflow = { id: workflowId, server: server.label };
    const finished = planSteps(project.catalog, batch, attempt.earlier ?? []).flatMap(({ name, finishedIn }) =>
      finishedIn === undefined ? [] : { ...objectReport(name, 'skipped'), runId: finishedIn },
    );
    context.signal.throwIfAborted();
    await recorder.transaction(async () => {
      await recordSharedRun(recorder, report, order);
      await recordObjects(recorder, runId, finished);
    });
    context.watcher?.started(report, project);
    context.emit({ type: 'run.started', runId, environment, target, objects: order.steps.map(({ name }) => name) });
    const options = { workflowId, taskQueue: server.taskQueue, args: [{ ...order, runId }] };
    await withClient(server, project.folder, (client) => client.workflow.start(WORKFLOW, options)).catch(
      async (error: unknown) => {
        // If it did start, it finds its run ended.
        const name = order.steps.find((step) => !finished.some((line) => line.name === step.name))?.name;
        if (name === undefined) throw error;
        await recordObjects(recorder, runId, [failureReport(name, error, context)]);
        await endStep(recorder, runId, { name, continueOnError: false }, null);
      },
    );
    return runId;
  });
  if (started === undefined) return undefined;
  if (notice) context.emit({ type: 'notice', message: notice });
  return follow(job, started);
}

async function follow({ project, context }: BatchJob, runId: string): Promise<RunReport> {
  // An abort is a request to the workers, whose rollback is then waited for.
  const unstoppable = { signal: new AbortController().signal, emit: context.emit };
  const connections = new Connections(unstoppable);
  const look = (poll: number): Promise<RunReport | undefined> =>
    connections.targets.use(project.target(), async (session) => {
      if (context.signal.aborted) await recordAbortRequest(session, runId);
      const [run] = await readRuns(session, runId);
      return run && settledRun(project, session, run, poll % POLLS_BETWEEN_QUESTIONS === 0);
    });
  const told = new Set<string>();
  try {
    for (let poll = 1; ; poll++, await sleep(POLL_MS)) {
      const run = await retrying({ context: unstoppable, name: runId }, () => look(poll));
      if (!run) throw new Failure('It is no longer in the target.');
      for (const report of run.objects.filter(({ name }) => !told.has(name))) {
        told.add(report.name);
        context.emit({ type: 'object.finished', report });
      }
      if (run.status !== 'running') {
        context.emit({ type: 'run.finished', report: run });
        // A worker has done so, unless none was left to end the run.
        await connections.targets
          .use(project.target(), (session) => watchSharedRuns(session, project, context, runId))
          .catch(() => undefined);
        return run;
      }
      for (const progress of run.progress ?? []) {
        if (progress.phase !== 'waiting') context.emit({ type: 'object.progress', ...progress });
      }
    }
  } catch (error) {
    const message = `Lost sight of run ${runId}, which the workers may yet finish. See "tidemark runs ${runId}".`;
    throw new Failure(`${message} ${messageOf(error)}`, { cause: error });
  } finally {
    await connections.close();
  }
}
