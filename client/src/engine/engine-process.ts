import { fork } from 'node:child_process';
import { Failure, withRemedy } from '../../../server/src/protocol/failure';
import type { FromJob, JobKind, JobRequests, JobResults, JobScope } from '../../../server/src/protocol/jobs';
import type { JobEvent } from '../../../server/src/protocol/runs';
import { forEditor, inEditorTerms, REMEDIES } from './remedies';

/** How long a cancelled job may take to roll back by itself. After that the database does it, on losing the process. */
const CANCEL_GRACE_MS = 30_000;

export interface Job<K extends JobKind> {
  kind: K;
  request: JobRequests[K];
  scope: JobScope;
}

export interface JobObserver {
  signal: AbortSignal;
  onEvent(event: JobEvent): void;
  /** What the process itself prints, which is nothing unless it crashes. */
  onOutput(text: string): void;
}

/** Runs one job in a process of its own. It settles once that process has ended, so its locks are free again. */
export function runInEngineProcess<K extends JobKind>(
  cli: string,
  job: Job<K>,
  { signal, onEvent, onOutput }: JobObserver,
): Promise<JobResults[K]> {
  // The extension host's own Node flags, such as its debug port, must not be inherited.
  const child = fork(cli, ['job'], { execArgv: [], stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  let last: Exclude<FromJob, { type: 'event' }> | undefined;
  let killTimer: NodeJS.Timeout | undefined;

  // A send fails only if the process is gone, which 'close' reports.
  const send = (message: object): void => void child.send(message, () => undefined);
  const cancel = (): void => {
    send({ type: 'cancel' });
    killTimer = setTimeout(() => child.kill('SIGKILL'), CANCEL_GRACE_MS);
  };

  child.stderr?.setEncoding('utf8').on('data', onOutput);
  child.on('message', (message: FromJob) => {
    if (message.type === 'event') onEvent(forEditor(message.event));
    else last = message;
  });
  send({ type: 'start', ...job });
  signal.addEventListener('abort', cancel, { once: true });

  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Failure(`The engine could not be started: ${error.message}`)));
    child.on('close', (code, killedBy) => {
      clearTimeout(killTimer);
      signal.removeEventListener('abort', cancel);
      if (last?.type === 'result') resolve(forEditor(last.result as JobResults[K]));
      else
        reject(
          new Failure(last ? inEditorTerms(withRemedy(last, REMEDIES)) : endedEarly(killedBy ?? `exit code ${code}`)),
        );
    });
  });
}

function endedEarly(how: string): string {
  return `The engine stopped before it finished (${how}). What it had not committed is rolled back; run it again.`;
}
