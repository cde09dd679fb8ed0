import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Answer } from '../common/connection';
import type { Reply, Request } from './messages';

/** Beside the bundle; when this file runs unbundled, in the built project. */
const WORKER_FILE = join(__dirname, __filename.endsWith('.ts') ? '../../../../../dist' : '.', 'embedded-worker.js');

/** PostgreSQL's own depth check has to trip first: when the thread's stack overflows, PGlite hangs. */
const STACK_MB = 128;

interface Waiter {
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

/** The main thread's end of the worker. */
export class Thread {
  inTransaction = false;
  /** Why it stopped, or is stopping. */
  ended: Error | undefined;
  readonly exited: Promise<void>;
  private readonly worker = new Worker(WORKER_FILE, { execArgv: [], resourceLimits: { stackSizeMb: STACK_MB } });
  private readonly waiters: Waiter[] = [];

  constructor() {
    this.worker.on('message', (reply: Reply) => this.hear(reply));
    this.worker.on('error', (error) => (this.ended ??= error));
    this.exited = new Promise((resolve) => {
      this.worker.on('exit', () => {
        const reason = (this.ended ??= new Error('the embedded database stopped'));
        for (const waiter of this.waiters.splice(0)) waiter.reject(reason);
        resolve();
      });
    });
  }

  ask(request: Request): Promise<Answer> {
    if (this.ended) return Promise.reject(this.ended);
    return new Promise((resolve, reject) => {
      this.worker.postMessage(request, request.type === 'stream' && request.outlet ? [request.outlet.port] : []);
      this.waiters.push({ resolve, reject });
      this.worker.ref();
    });
  }

  /** Stops it wherever it is. What was committed is in the write-ahead log, and the next start recovers it. */
  stop(reason: Error): Promise<void> {
    this.ended ??= reason;
    this.worker.ref();
    void this.worker.terminate();
    return this.exited;
  }

  private hear(reply: Reply): void {
    this.inTransaction = reply.inTransaction;
    const waiter = this.waiters.shift();
    // An idle database does not keep the process alive.
    if (this.waiters.length === 0 && !this.ended) this.worker.unref();
    if ('answer' in reply) waiter?.resolve(reply.answer);
    else waiter?.reject(Object.assign(new Error(), reply.error));
  }
}
