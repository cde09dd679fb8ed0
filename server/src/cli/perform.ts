import type { Command } from 'commander';
import type { JobKind, JobRequests, JobResults, JobScope, RunReport } from '../protocol/jobs';
import { printJson, stderr, stdout } from './display/output';
import { Progress } from './display/progress';
import { runInEngine } from './engine';
import { Interruption, stacksOf } from './failure';
import { globalOptions, scopeOf } from './options';

export interface Task<K extends JobKind> {
  kind: K;
  request: JobRequests[K];
  /** Default: what `-C` and `--env` say. */
  scope?: JobScope;
  /** Prints the result for a person. */
  show(result: JobResults[K]): void;
  /** Prints, as it ends, each run that the job makes along the way. */
  showRun?(run: RunReport): void;
  /** Whether the result calls for exit code 1. */
  failed?(result: JobResults[K]): boolean;
}

/** SIGBREAK is Ctrl-Break on Windows. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGBREAK'] as const;
/** `timeout` and npm pass one request on more than once: to the process, and to its group. */
const SAME_REQUEST_MS = 1000;

/** Runs a command's job with progress and Ctrl-C, and prints its result. */
export async function perform<K extends JobKind>(command: Command, task: Task<K>): Promise<void> {
  const { json, debug } = globalOptions(command);
  const progress = new Progress(json ? stderr : stdout);
  const result = await interruptibly(progress, (signal) =>
    runInEngine(task.kind, task.request, {
      ...(task.scope ?? scopeOf(command)),
      signal,
      emit: (event) => {
        progress.show(event);
        if (event.type === 'ran' && !json) task.showRun?.(event.report);
      },
      trace: debug ? (error) => stderr.print(stacksOf(error)) : undefined,
    }),
  );
  if (json) printJson('recorded' in result ? { ...result, runId: null, recorded: undefined } : result);
  else task.show(result);
  if (task.failed?.(result)) process.exitCode = 1;
}

/** The first signal aborts the work and waits for its rollback; a later one stops waiting. */
async function interruptibly<T>(progress: Progress, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let giveUp: (reason: Error) => void;
  const givenUp = new Promise<never>((_resolve, reject) => (giveUp = reject));
  let stoppedAt = 0;
  const stop = (): void => {
    if (controller.signal.aborted) {
      if (performance.now() - stoppedAt < SAME_REQUEST_MS) return;
      giveUp(new Interruption('Stopped without waiting. The database rolls back what had not been committed.'));
      return;
    }
    progress.show({ type: 'notice', message: 'Stopping and rolling back. Press Ctrl-C again to exit at once.' });
    controller.abort();
    stoppedAt = performance.now();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    return await Promise.race([work(controller.signal), givenUp]);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    progress.end();
  }
}
