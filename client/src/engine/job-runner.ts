import * as vscode from 'vscode';
import type { JobKind, JobRequests, JobResults, JobScope } from '../../../server/src/protocol/jobs';
import type { JobEvent, RunReport } from '../../../server/src/protocol/runs';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { notify } from '../common/notify';
import { withoutLinks } from '../common/wording';
import { runInEngineProcess, type Job } from './engine-process';
import { JobProgress } from './job-progress';
import { eventLines } from './output-text';
import { requireTrust } from './trust';

export interface JobOptions {
  /** For a view that shows its own progress: no notification, and no heading in the output channel. */
  quiet?: boolean;
  signal?: AbortSignal;
  /** Follows a quiet job. */
  onEvent?: (event: JobEvent) => void;
}

/** Every job goes through here, and gets progress, Cancel and a record in the output channel. */
export class JobRunner implements vscode.Disposable {
  private readonly closing = new AbortController();
  private readonly ended = new vscode.EventEmitter<{ kind: JobKind; folder: string; quiet?: boolean }>();
  /** Fires however the job ended. */
  readonly onDidEndJob = this.ended.event;
  private readonly finished = new vscode.EventEmitter<{ scope: JobScope; report: RunReport }>();
  readonly onDidFinishRun = this.finished.event;

  constructor(
    private readonly cli: string,
    private readonly output: vscode.OutputChannel,
  ) {}

  async run<K extends JobKind>(
    title: string,
    kind: K,
    request: JobRequests[K],
    scope: JobScope,
    { quiet, signal, onEvent }: JobOptions = {},
  ): Promise<JobResults[K]> {
    requireTrust();
    if (signal?.aborted) throw new vscode.CancellationError();
    const job = { kind, request, scope };
    const signals = signal ? [signal] : [];
    try {
      return await (quiet ? this.start(job, signals, onEvent) : this.startWithProgress(title, job, signals));
    } finally {
      this.ended.fire({ kind, folder: scope.folder, quiet });
    }
  }

  dispose(): void {
    this.closing.abort();
    this.ended.dispose();
    this.finished.dispose();
  }

  private startWithProgress<K extends JobKind>(
    title: string,
    job: Job<K>,
    signals: AbortSignal[],
  ): Thenable<JobResults[K]> {
    const { folder, environment = DEFAULT_ENVIRONMENT } = job.scope;
    this.write([`[${new Date().toLocaleTimeString()}] ${title}: ${folder}, environment ${environment}`]);
    const options = { title: withoutLinks(title), location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, (notification, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      const progress = new JobProgress();
      return this.start(job, [...signals, cancelled.signal], (event) => {
        const step = progress.advance(event);
        notification.report({ ...step, message: withoutLinks(step.message) });
      });
    });
  }

  private start<K extends JobKind>(
    job: Job<K>,
    signals: AbortSignal[],
    onEvent?: (event: JobEvent) => void,
  ): Promise<JobResults[K]> {
    return runInEngineProcess(this.cli, job, {
      signal: AbortSignal.any([...signals, this.closing.signal]),
      onOutput: (text) => this.write([text.trimEnd()]),
      onEvent: (event) => {
        this.write(eventLines(job.kind, event, 'dryRun' in job.request && job.request.dryRun === true));
        if (event.type === 'run.finished') this.finished.fire({ scope: job.scope, report: event.report });
        if (event.type === 'notice' && event.warning && job.kind !== 'schedule') notify('warning', event.message);
        onEvent?.(event);
      },
    });
  }

  private write(lines: string[]): void {
    // A job outlives the output channel when the window closes.
    if (!this.closing.signal.aborted) lines.forEach((line) => this.output.appendLine(line));
  }
}
