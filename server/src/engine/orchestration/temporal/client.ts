import type { Client } from '@temporalio/client';
import { findPackages } from './packages';
import { temporalFailure, type TemporalServer } from './server';

const DEADLINE_MS = 15_000;

/** Lends a client for a few calls. Whatever goes wrong in them is a `Failure` that names the server. */
export async function withClient<T>(
  server: TemporalServer,
  folder: string,
  work: (client: Client) => Promise<T>,
  deadlineMs = DEADLINE_MS,
): Promise<T> {
  const { Client, Connection } = findPackages(folder, ['client']).load('client');
  try {
    // Without the interceptor that retries, a server that is down is reported at once.
    const connection = Connection.lazy({ ...server.connection, interceptors: [] });
    try {
      const client = new Client({ connection, namespace: server.namespace });
      return await connection.withDeadline(Date.now() + deadlineMs, () => work(client));
    } finally {
      await connection.close();
    }
  } catch (error) {
    throw temporalFailure(server, error);
  }
}

export function isError(error: unknown, name: string): boolean {
  return error instanceof Error && error.name === name;
}

const ACTIVITY_QUEUE = 2;

/** Temporal remembers a worker for some minutes after its last call. */
export async function idleQueueNotice(
  client: Client,
  { namespace, taskQueue }: TemporalServer,
): Promise<string | undefined> {
  const request = { namespace, taskQueue: { name: taskQueue }, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await client.workflowService.describeTaskQueue(request);
  if (pollers.length > 0) return undefined;
  return `No worker listens on the task queue "${taskQueue}". Batches wait until "tidemark worker" runs.`;
}
