import { dirname, join } from 'node:path';
import type { Worker } from '@temporalio/worker';
import { openSession } from '../../../db/connect';
import { Failure, messageOf } from '../../../protocol/failure';
import type { WorkspaceRequests, WorkspaceResults } from '../../../protocol/workspaces';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { idleQueueNotice, withClient } from '../temporal/client';
import type { Activities } from '../temporal/contract';
import { findPackages, type Installation } from '../temporal/packages';
import { refuseEmbeddedTarget, temporalFailure, temporalOf, type TemporalServer } from '../temporal/server';
import { activitiesOf } from './activities';
import { Host, Refusal } from './host';

const DEFAULT_JOBS = 4;
const HEARTBEAT_MS = 500;

/** Until then a refused activity is offered again, since another worker may have the caller's catalog. */
const LAST_OFFER: Record<keyof Activities, number> = { claimSlot: 6, beginStep: 6, performUnit: 10, endStep: 6 };

export async function worker(
  { jobs = DEFAULT_JOBS }: WorkspaceRequests['worker'],
  context: JobContext,
): Promise<WorkspaceResults['worker']> {
  const packages = findPackages(context.folder, ['client', 'worker', 'workflow', 'activity']);
  const project = await Project.open(context);
  const server = temporalOf(project);
  if (!server) throw new Failure('The catalog names no Temporal server. Give "settings.temporal" an "address".');
  refuseEmbeddedTarget(project);
  // A worker that cannot reach them would take work only to fail it.
  await (await openSession(project.target(), { signal: context.signal })).close();
  await withClient(server, project.folder, (client) => idleQueueNotice(client, server));
  await serve(packages, server, new Host(context, project), jobs).catch((error: unknown) => {
    context.trace?.(error);
    throw temporalFailure(server, error);
  });
  return { taskQueue: server.taskQueue };
}

async function serve(packages: Installation, server: TemporalServer, host: Host, jobs: number): Promise<void> {
  const { signal, emit } = host.context;
  const { namespace, taskQueue, label } = server;
  const sdk = packages.load('worker');
  const logger = new sdk.DefaultLogger('ERROR', ({ message }) =>
    emit({ type: 'notice', message: `Temporal: ${message}` }),
  );
  sdk.Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const workflowBundle = await sdk.bundleWorkflowCode({
    workflowsPath: join(__dirname, 'temporal-workflows.js'),
    logger,
    webpackConfigHook: (config) => {
      // The packages may be in the catalog's folder, where nothing that is beside Tidemark would look.
      const installed = join(dirname(packages.resolve('workflow')), '..', '..', '..');
      return { ...config, resolve: { ...config.resolve, modules: [...(config.resolve?.modules ?? []), installed] } };
    },
  });
  const connection = await sdk.NativeConnection.connect(server.connection);
  try {
    const created = await sdk.Worker.create({
      connection,
      namespace,
      taskQueue,
      workflowBundle,
      activities: discreet(packages, host),
      maxConcurrentActivityTaskExecutions: jobs,
      maxHeartbeatThrottleInterval: '2s',
      maxCachedWorkflows: 50,
    });
    if (!signal.aborted) emit({ type: 'notice', message: `Listening on the task queue "${taskQueue}" of ${label}.` });
    await runUntilAborted(created, signal);
  } finally {
    await connection.close();
  }
}

/** Stopping cancels the activities, which roll back and go to other workers. */
function runUntilAborted(created: Worker, signal: AbortSignal): Promise<void> {
  return created.runUntil(async () => {
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  });
}

/** Gives each activity its heartbeats, and keeps its errors, which can quote values, out of Temporal's history. */
function discreet(packages: Installation, host: Host): object {
  const { ApplicationFailure, Context } = packages.load('activity');
  const activities = activitiesOf(host, () => Context.current());
  const wrap = (name: keyof Activities) => {
    const activity = activities[name] as (...args: unknown[]) => Promise<unknown>;
    return async (...args: unknown[]): Promise<unknown> => {
      const current = Context.current();
      const beating = setInterval(() => current.heartbeat(), HEARTBEAT_MS);
      try {
        return await activity(...args);
      } catch (error) {
        host.context.trace?.(error);
        const isInterrupted = error instanceof Error && error.name === 'AbortError';
        const cause = isInterrupted
          ? 'It was interrupted and rolled back; Temporal offers it again.'
          : messageOf(error);
        host.context.emit({ type: 'notice', message: `${current.info.workflowExecution?.workflowId}: ${cause}` });
        const failure = ApplicationFailure.create(
          error instanceof Refusal
            ? {
                type: error.reason,
                message: error.message,
                nonRetryable: current.info.attempt >= LAST_OFFER[name],
                nextRetryDelay: '1s',
              }
            : { type: 'unavailable', message: "The attempt failed. The worker's log says why." },
        );
        failure.stack = '';
        throw failure;
      } finally {
        clearInterval(beating);
      }
    };
  };
  return Object.fromEntries((Object.keys(activities) as (keyof Activities)[]).map((name) => [name, wrap(name)]));
}
