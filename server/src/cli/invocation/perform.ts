import type { Command } from 'commander';
import type { JobContext } from '../../engine/runtime/context';
import { withRemedies } from '../../protocol/failure';
import type { JobKind, JobRequests, JobResults, JobScope, ResultSink } from '../../protocol/jobs';
import type { JobEvent, RunReport } from '../../protocol/runs';
import { Progress } from '../display/progress';
import { REMEDIES } from '../display/remedies';
import { Interruption, stacksOf } from './failure';
import { globalOptions, scopeOf } from './options';
import { terminalOf, type Terminal } from './terminal';

export interface Task<K extends JobKind> {
  kind: K;
  request: JobRequests[K];
  /** Default: what `-C` and `--env` say. */
  scope?: JobScope;
  /** Prints the result's long list as it comes. */
  sink?: ResultSink;
  /** Prints the result for a person. */
  show(result: JobResults[K], terminal: Terminal): void;
  /** What `--json` prints, where that is not the result itself. */
  json?(result: JobResults[K]): object;
  /** Prints, as it ends, each run that the job makes along the way. */
  showRun?(run: RunReport, terminal: Terminal): void;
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
  const terminal = terminalOf(command);
  const { stdout, stderr } = terminal;
  const progress = new Progress(json ? stderr : stdout, stderr);
  const emit = (plain: JobEvent): void => {
    const event = withRemedies(plain, REMEDIES);
    progress.show(event);
    if (event.type === 'run.finished' && !json) task.showRun?.(event.report, terminal);
  };
  const trace = debug ? (error: unknown) => stderr.print(stacksOf(error)) : undefined;
  const { sink } = task;
  const plain = await interruptibly(progress, (signal) =>
    runInEngine(task.kind, task.request, { ...quietContext(command), ...task.scope, signal, emit, trace, sink }),
  );
  const result = withRemedies(plain, REMEDIES);
  if (!json) task.show(result, terminal);
  else
    stdout.printJson(
      'recorded' in result ? { ...result, runId: null, recorded: undefined } : (task.json?.(result) ?? result),
    );
  if (task.failed?.(result)) terminal.exitCode = 1;
}

/** For a job that shows nothing, and is too short to be stopped. */
export function quietContext(command: Command): JobContext {
  const { env, clock } = terminalOf(command);
  return { ...scopeOf(command), env, clock, signal: new AbortController().signal, emit: () => undefined };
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

/** Runs a job. The engine is loaded here and no sooner, so that help and usage errors come at once. */
export async function runInEngine<K extends JobKind>(
  kind: K,
  request: JobRequests[K],
  context: JobContext,
): Promise<JobResults[K]> {
  const { runJob } = await import('../../engine/run-job.js');
  try {
    return await runJob(kind, request, context);
  } catch (error) {
    if (!context.signal.aborted) throw error;
    throw new Interruption('Stopped on request. What had not been committed was rolled back.', { cause: error });
  }
}
