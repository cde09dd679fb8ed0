import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client, Connection } from '@temporalio/client';
import { freePort } from '../support/postgres';
import { findTemporal } from '../support/temporal-install';
import { until } from '../support/until';

export interface Temporal {
  port: number;
  client: Client;
  stop(): Promise<void>;
}

/** Histories are cut short early, so that ninety tables show what thousands would. */
export const EVENTS_PER_HISTORY = 400;

let shared: Promise<Temporal> | undefined;

export function sharedTemporal(): Promise<Temporal> {
  return (shared ??= startTemporal());
}

export async function stopSharedTemporal(): Promise<void> {
  await (await shared)?.stop();
}

async function startTemporal(): Promise<Temporal> {
  const program = findTemporal();
  assert.ok(program, "Temporal's command line is not installed.");
  const port = await freePort();
  const limit = `limit.historyCount.suggestContinueAsNew=${EVENTS_PER_HISTORY}`;
  const args = ['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', String(port)];
  const child = spawn(program, [...args, '--dynamic-config-value', limit], { stdio: 'ignore' });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const connection = Connection.lazy({ address: `127.0.0.1:${port}` });
  const request = { namespace: 'default', taskQueue: { name: 'probe' } };
  await until('Temporal to start', () => connection.workflowService.describeTaskQueue(request).catch(() => undefined));
  const stop = async () => {
    await connection.close();
    if (kill()) await once(child, 'exit');
  };
  return { port, client: new Client({ connection }), stop };
}
