/** Takes a statement's rows from the worker to the main thread. A statement can't be paused, so its thread waits. */
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { RowBatch } from '../../common/query-rows';

/** The worker's end. */
export interface RowOutlet {
  port: MessagePort;
  /** Holds how many batches the main thread is yet to finish with. */
  pending: Int32Array;
}

/** So that both threads have work. */
const MOST_PENDING = 2;

export function sendRows({ port, pending }: RowOutlet, batch: RowBatch): void {
  Atomics.add(pending, 0, 1);
  port.postMessage(batch);
  while (Atomics.load(pending, 0) >= MOST_PENDING) Atomics.wait(pending, 0, MOST_PENDING);
}

/** Answers as `run` does, once every batch was taken. The worker has to close its port, and `take` must not fail. */
export async function receiveRows<T>(
  run: (outlet: RowOutlet) => Promise<T>,
  take: (batch: RowBatch) => Promise<void>,
): Promise<T> {
  const { port1: inlet, port2: port } = new MessageChannel();
  const pending = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  let taking = Promise.resolve();
  inlet.on('message', (batch: RowBatch) => {
    taking = taking.then(async () => {
      await take(batch);
      Atomics.sub(pending, 0, 1);
      Atomics.notify(pending, 0);
    });
  });
  const closed = new Promise((resolve) => inlet.once('close', resolve));
  try {
    const result = await run({ port, pending });
    await closed;
    await taking;
    return result;
  } finally {
    inlet.close();
  }
}
