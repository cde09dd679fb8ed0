/**
 * A process in another container cannot be looked up by its id. So on Linux a lock's holder listens on a socket beside
 * the lock, and the kernel refuses connections to it from the moment that the process ends.
 */
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { sharesKernel, thisProcess, type ProcessIdentity } from '../../common/process-identity';

/** Answers with the function that stops it. Where there can be no socket there is no pulse, which proves nothing. */
export async function startPulse(directory: string): Promise<() => void> {
  if (!sharesKernel(thisProcess())) return () => undefined;
  const folder = openSync(directory, 'r');
  const server = createServer((socket) => socket.destroy()).unref();
  const address = addressOf(folder, thisProcess());
  // A socket also refuses between being made and listening, so it gets its name after that.
  await once(server.listen(`${address}.new`), 'listening')
    .then(() => renameSync(`${address}.new`, address))
    .catch(() => undefined);
  return () => {
    rmSync(address, { force: true });
    server.close();
    closeSync(folder);
  };
}

export async function pulseHasStopped(directory: string, owner: ProcessIdentity): Promise<boolean> {
  if (!sharesKernel(owner)) return false;
  const folder = openSync(directory, 'r');
  const socket = connect(addressOf(folder, owner));
  try {
    await once(socket, 'connect');
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
  } finally {
    socket.destroy();
    closeSync(folder);
  }
}

/** Removes what earlier holders left. Call it with the lock held. */
export function removePulses(directory: string): void {
  for (const name of readdirSync(directory))
    if (name.startsWith('pulse.')) rmSync(join(directory, name), { force: true });
}

/**
 * A socket's path may have only about 100 bytes, hence the way through the descriptor. The name holds the device, since
 * through a second mount of a network share even a live socket refuses.
 */
function addressOf(folder: number, { pid, started, namespace }: ProcessIdentity): string {
  return `/proc/self/fd/${folder}/pulse.${pid}.${started}.${namespace}.${fstatSync(folder).dev}`;
}
