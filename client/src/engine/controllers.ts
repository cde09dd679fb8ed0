import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import type { JobScope } from '../../../server/src/protocol/jobs';
import type { JobEvent, RunReport } from '../../../server/src/protocol/runs';
import type { JobRunner } from './job-runner';
import { failuresOf, runSummary } from './report-text';

/** The subject of a failure that is no one table's. */
const WHOLE = '';
/** Starts the subject of a batch's failure. */
const BATCH = 'batch ';

export interface ControllerState {
  folder: string;
  /** The one that it was started in, whatever has been chosen since. */
  environment?: string;
  phase: 'running' | 'stopping' | 'failed';
  /** The latest failure of each thing that has not succeeded since, oldest first. */
  failures: Map<string, { at: Date; message: string }>;
  /** The batch of each run that it has going, by the run's id. Undefined for a merge. */
  runs: Map<string, string | undefined>;
}

interface Controller extends ControllerState {
  stopper: AbortController;
  /** It is stopping only to start again, with this. */
  next?: JobScope;
}

export function hasScheduledWork({ replications, batches }: CatalogSummary): boolean {
  return replications.length > 0 || batches.some(({ schedule }) => schedule !== undefined);
}

/** Each catalog's long-running `schedule` job. The job runner ends them when the window closes. */
export class Controllers implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly worked = new vscode.EventEmitter<string>();
  /** Gives the folder whose target has a new run. */
  readonly onDidWork = this.worked.event;
  private readonly controllers = new Map<string, Controller>();

  private readonly subscription: vscode.Disposable;

  constructor(private readonly jobs: JobRunner) {
    // A run by hand settles a failure as well as one of the controller's own.
    this.subscription = jobs.onDidFinishRun(({ scope, report }) => {
      const controller = this.controllers.get(scope.folder);
      if (!controller || controller.environment !== scope.environment || report.dryRun) return;
      if (report.status === 'succeeded' && report.kind === 'batch') this.record(controller, BATCH + report.batch, null);
      for (const { name, status } of report.kind === 'merge' ? report.objects : []) {
        if (status === 'succeeded') this.record(controller, name, null);
      }
    });
  }

  get states(): ControllerState[] {
    return [...this.controllers.values()];
  }

  isRunning(folder: string): boolean {
    return (this.controllers.get(folder)?.phase ?? 'failed') !== 'failed';
  }

  /** Settles when the controller ends. One that fails stays listed until it is started again or stopped. */
  async run(scope: JobScope, failures: ControllerState['failures'] = new Map()): Promise<void> {
    const { folder, environment } = scope;
    const stopper = new AbortController();
    const controller: Controller = { folder, environment, phase: 'running', failures, runs: new Map(), stopper };
    this.controllers.set(folder, controller);
    this.changed.fire();
    try {
      const onEvent = (event: JobEvent): void => this.follow(controller, event);
      await this.jobs.run('Controller', 'schedule', {}, scope, { quiet: true, signal: stopper.signal, onEvent });
    } catch (error) {
      if (!stopper.signal.aborted) {
        controller.phase = 'failed';
        this.record(controller, WHOLE, messageOf(error));
        throw error;
      }
    } finally {
      if (controller.phase !== 'failed') this.controllers.delete(folder);
      this.changed.fire();
    }
    // A batch is not tried again before its next slot, so its failure stands.
    if (controller.next)
      await this.run(controller.next, new Map([...failures].filter(([key]) => key.startsWith(BATCH))));
  }

  /** After a change of settings, one that is failing tries again at once, and one that has failed is simply off. */
  reconsider(scope: JobScope): void {
    const controller = this.controllers.get(scope.folder);
    if (controller?.phase === 'failed') return this.stop(scope.folder);
    if (controller?.phase !== 'running' || controller.runs.size > 0) return;
    if ([...controller.failures.keys()].every((key) => key.startsWith(BATCH))) return;
    controller.next = scope;
    controller.stopper.abort();
  }

  stop(folder: string): void {
    const controller = this.controllers.get(folder);
    if (!controller) return;
    if (controller.phase === 'failed') this.controllers.delete(folder);
    controller.phase = 'stopping';
    controller.next = undefined;
    controller.stopper.abort();
    this.changed.fire();
  }

  dispose(): void {
    this.subscription.dispose();
    this.changed.dispose();
    this.worked.dispose();
  }

  private follow(controller: Controller, event: JobEvent): void {
    if (event.type === 'notice' && event.failed) this.record(controller, WHOLE, event.message);
    if (event.type === 'run.started') controller.runs.set(event.runId, event.batch);
    if (event.type !== 'run.finished') return;
    controller.runs.delete(event.report.runId);
    this.recordRun(controller, event.report);
    this.worked.fire(controller.folder);
  }

  private recordRun(controller: Controller, report: RunReport): void {
    this.record(controller, WHOLE, report.batch === undefined ? report.error : null);
    if (report.status !== 'failed') return;
    if (report.kind === 'batch') this.record(controller, BATCH + report.batch, runSummary(report));
    for (const { name, error } of report.batch === undefined ? failuresOf(report) : []) {
      this.record(controller, name, `${name}: ${error}`);
    }
  }

  private record({ failures }: Controller, subject: string, message: string | null): void {
    failures.delete(subject);
    if (message !== null) failures.set(subject, { at: new Date(), message });
    this.changed.fire();
  }
}
