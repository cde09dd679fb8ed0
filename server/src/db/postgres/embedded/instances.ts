/** The embedded databases that this process has open. All who use one share its thread, and so its one session. */
import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { cancelledFailure, closedFailure } from '../../common/connection-failures';
import { pinStatement, TARGET_SETTINGS } from '../common/settings';
import type { EmbeddedEndpoint } from './endpoint';
import { beginCreation, dataFolder, finishCreation, isCreated, makeDirectory, readIdentity } from './layout';
import { removeLeftovers, wasInterrupted } from './leftovers';
import { lock } from './lock';
import { Thread } from './thread';

export interface Lease {
  thread: Thread;
  identity: string;
  release(): Promise<void>;
}

interface Instance {
  thread: Thread;
  identity: string;
  users: number;
  /** Settles once the thread has ended and the lock is free. */
  gone: Promise<void>;
}

const instances = new Map<string, Promise<Instance | undefined>>();

export async function lease(endpoint: EmbeddedEndpoint, inMemory: boolean, signal?: AbortSignal): Promise<Lease> {
  if (!inMemory) makeDirectory(endpoint.directory);
  const key = inMemory ? `memory:${endpoint.directory}` : realpathSync.native(endpoint.directory);
  const joining = Promise.resolve(instances.get(key)).then(async (current) => {
    if (current && current.users > 0 && !current.thread.ended) {
      current.users++;
      return current;
    }
    await current?.gone;
    return start(endpoint, inMemory, signal);
  });
  instances.set(
    key,
    joining.catch(() => undefined),
  );
  const instance = await joining;
  return { thread: instance.thread, identity: instance.identity, release: () => leave(endpoint, instance) };
}

async function start(endpoint: EmbeddedEndpoint, inMemory: boolean, signal?: AbortSignal): Promise<Instance> {
  const unlock = inMemory ? undefined : await lock(endpoint, signal);
  const thread = new Thread();
  const gone = thread.exited.then(unlock);
  const stop = (): void => void thread.stop(cancelledFailure(endpoint.name));
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    const identity = await (inMemory ? openInMemory(thread) : openOnDisk(thread, endpoint.directory));
    await thread.ask({ type: 'runAll', sql: pinStatement(TARGET_SETTINGS) });
    return { thread, identity: `embedded:${identity}`, users: 1, gone };
  } catch (error) {
    stop();
    await gone;
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
  }
}

async function openInMemory(thread: Thread): Promise<string> {
  await thread.ask({ type: 'open', create: true });
  return randomUUID();
}

async function openOnDisk(thread: Thread, directory: string): Promise<string> {
  const create = !isCreated(directory);
  if (create) beginCreation(directory);
  const folder = dataFolder(directory);
  const interrupted = wasInterrupted(folder);
  await thread.ask({ type: 'open', folder, create });
  if (create) finishCreation(directory);
  if (interrupted) await removeLeftovers(thread, folder);
  return readIdentity(directory);
}

async function leave({ name }: EmbeddedEndpoint, instance: Instance): Promise<void> {
  const { thread } = instance;
  if (--instance.users > 0 && !thread.ended) return;
  // A clean shutdown only saves the next start a recovery, so its failure loses nothing.
  await thread.ask({ type: 'close' }).catch(() => undefined);
  await thread.stop(closedFailure(name));
  await instance.gone;
}
