import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import type { JobScope } from '../../../server/src/protocol/jobs';
import type { JobEvent } from '../../../server/src/protocol/runs';
import type { JobRunner } from './job-runner';

/** One wake of the controller is announced once, however many tables it merges. */
const GATHER_MS = 500;
/** The subject of a failure that is no one table's. */
const WHOLE = '';

export interface ControllerState {
  folder: string;
  /** The one that it was started in, whatever has been chosen since. */
  environment?: string;
  phase: 'running' | 'stopping' | 'failed';
  /** The latest failure of each thing that has not succeeded since, oldest first. */
  failures: Map<string, { at: Date; message: string }>;
}

interface Controller extends ControllerState {
  stopper: AbortController;
  announcement?: NodeJS.Timeout;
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

  constructor(private readonly jobs: JobRunner) {}

  get states(): ControllerState[] {
    return [...this.controllers.values()];
  }

  isRunning(folder: string): boolean {
    return (this.controllers.get(folder)?.phase ?? 'failed') !== 'failed';
  }

  /** Settles when the controller ends. One that fails stays listed until it is started again or stopped. */
  async run(scope: JobScope): Promise<void> {
    const { folder, environment } = scope;
    const stopper = new AbortController();
    const controller: Controller = { folder, environment, phase: 'running', failures: new Map(), stopper };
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
  }

  stop(folder: string): void {
    const controller = this.controllers.get(folder);
    if (!controller) return;
    if (controller.phase === 'failed') this.controllers.delete(folder);
    controller.phase = 'stopping';
    controller.stopper.abort();
    this.changed.fire();
  }

  dispose(): void {
    this.controllers.forEach(({ announcement }) => clearTimeout(announcement));
    this.changed.dispose();
    this.worked.dispose();
  }

  private follow(controller: Controller, event: JobEvent): void {
    if (event.type === 'notice' && event.failed) this.record(controller, WHOLE, event.message);
    if (event.type !== 'run.finished') return;
    this.record(controller, WHOLE, event.report.error);
    for (const { name, error } of event.report.objects) this.record(controller, name, error && `${name}: ${error}`);
    clearTimeout(controller.announcement);
    controller.announcement = setTimeout(() => this.worked.fire(controller.folder), GATHER_MS);
  }

  private record({ failures }: Controller, subject: string, message: string | null): void {
    failures.delete(subject);
    if (message !== null) failures.set(subject, { at: new Date(), message });
    this.changed.fire();
  }
}
