import { connect, type Line } from './connect';
import type { MysqlEndpoint } from './endpoint';

const TIMEOUT_MS = 2000;

/** A busy server does not notice a closed socket, so it is told over a second connection to stop the statement. */
export async function kill(endpoint: MysqlEndpoint, thread: number): Promise<void> {
  const line = await connect(endpoint, AbortSignal.timeout(TIMEOUT_MS));
  line.client.query(`kill query ${thread}`, () => undefined);
  await hangUp(line);
}

/** Says goodbye, or the server would log an aborted connection. */
export async function hangUp({ client, socket }: Line): Promise<void> {
  if (socket.destroyed) return;
  const timer = setTimeout(() => socket.destroy(), TIMEOUT_MS);
  await new Promise((resolve) => {
    socket.once('close', resolve);
    client.end(() => undefined);
  });
  clearTimeout(timer);
}
