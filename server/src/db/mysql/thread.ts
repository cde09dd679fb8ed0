/** What the server knows of one session, asked over another. */
import type { Verdict } from '../common/peer-watch';
import type { Querier } from './querier';

/** A server gives an id out again after a restart, but hardly to the same port of the same client. */
export interface Thread {
  id: string;
  host: string;
  server: string;
}

interface Process {
  host: string;
  command: string;
  state: string | null;
}

const SERVER = "concat_ws(':', @@hostname, @@port, @@server_id)";
const WAITS_FOR_CLIENT = /^(Writing to net|Reading from net|Sending to client|Receiving from client)$/;

export async function ownThread(connection: Querier): Promise<Thread | undefined> {
  const [thread] = await connection.run<Thread>(
    `select id as id, host as host, ${SERVER} as server from information_schema.processlist where id = connection_id()`,
  );
  return thread;
}

export async function examine(over: Querier, thread: Thread): Promise<Verdict> {
  // A balancer may lead to another server, which knows nothing of the session.
  if ((await over.value(`select ${SERVER}`)) !== thread.server) return 'working';
  const found = await processOf(over, thread);
  return !found || found.command === 'Sleep' || WAITS_FOR_CLIENT.test(found.state ?? '') ? 'stuck' : 'working';
}

export async function terminate(over: Querier, thread: Thread): Promise<void> {
  // With no port it came through a socket file, whose closing the server cannot miss.
  if (!/:\d+$/.test(thread.host) || (await over.value(`select ${SERVER}`)) !== thread.server) return;
  if (await processOf(over, thread)) await over.run(`kill connection ${BigInt(thread.id)}`);
}

async function processOf(over: Querier, { id, host }: Thread): Promise<Process | undefined> {
  const found = await over.run<Process>(
    `select host as host, command as command, state as state from information_schema.processlist where id = ${BigInt(id)}`,
  );
  return found.find((process) => process.host === host);
}
