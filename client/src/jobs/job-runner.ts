import * as vscode from 'vscode';
import type { JobKind, JobRequests, JobResults, JobScope } from '../../../server/src/protocol/jobs';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { withoutLinks } from '../wording';
import { runInEngineProcess } from './engine-process';
import { JobProgress } from './job-progress';
import { eventLines } from './report-text';
import { requireTrust } from './trust';

/** Every job goes through here, and gets progress, Cancel and a record in the output channel. */
export class JobRunner implements vscode.Disposable {
  private readonly closing = new AbortController();

  constructor(
    private readonly cli: string,
    private readonly output: vscode.OutputChannel,
  ) {}

  async run<K extends JobKind>(
    title: string,
    kind: K,
    request: JobRequests[K],
    scope: JobScope,
  ): Promise<JobResults[K]> {
    requireTrust();
    const environment = scope.environment ?? DEFAULT_ENVIRONMENT;
    this.write([`[${new Date().toLocaleTimeString()}] ${title}: ${scope.folder}, environment ${environment}`]);
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    return vscode.window.withProgress(options, (notification, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      const progress = new JobProgress();
      return runInEngineProcess(
        this.cli,
        { kind, request, scope },
        {
          signal: AbortSignal.any([cancelled.signal, this.closing.signal]),
          onOutput: (text) => this.write([text.trimEnd()]),
          onEvent: (event) => {
            this.write(eventLines(kind, event));
            const step = progress.advance(event);
            notification.report({ ...step, message: withoutLinks(step.message) });
          },
        },
      );
    });
  }

  dispose(): void {
    this.closing.abort();
  }

  private write(lines: string[]): void {
    // A job outlives the output channel when the window closes.
    if (!this.closing.signal.aborted) lines.forEach((line) => this.output.appendLine(line));
  }
}
