import * as vscode from 'vscode';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { scopeOf } from '../catalogs/job-scope';
import { overviewModel, type OverviewModel } from '../engine/overview-model';
import type { Services } from './services';

/** The objects of one load turn stale one after another. */
const SHORTEST_WAIT_MS = 5000;
/** Timers overflow at 24 days. */
const LONGEST_WAIT_MS = 86_400_000;

export interface OverviewReading extends OverviewModel {
  /** Reading the target keeps everyone else out of it. */
  isExclusive: boolean;
}

/** How each catalog's data stands. The Overview and the status bar share one reading, made when one of them asks. */
export class Overviews implements vscode.Disposable {
  private readonly outdated = new vscode.EventEmitter<string>();
  /** Gives the folder: after activity there, and when time alone makes something stale. */
  readonly onDidOutdate = this.outdated.event;
  private readonly begun = new vscode.EventEmitter<string>();
  readonly onDidBeginReading = this.begun.event;
  private readonly readings = new Map<string, Promise<OverviewReading>>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly services: Services) {
    const changes = services.activity.onDidChange((folder) => this.outdate(folder));
    this.subscriptions = vscode.Disposable.from(this.outdated, this.begun, changes);
  }

  of(folder: string, { again = false } = {}): Promise<OverviewReading> {
    const known = this.readings.get(folder);
    if (known && !again) return known;
    const reading = this.read(folder);
    this.readings.set(folder, reading);
    this.begun.fire(folder);
    return reading;
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
    this.subscriptions.dispose();
  }

  private outdate(folder: string): void {
    this.readings.delete(folder);
    this.outdated.fire(folder);
  }

  private async read(folder: string): Promise<OverviewReading> {
    const { server, jobs } = this.services;
    const catalog = await chooseCatalog(server, folder);
    const [scope, request] = [await scopeOf(this.services, catalog), { selectors: [], details: true }];
    const report = await jobs.run('Reading the status', 'status', request, scope, { quiet: true });
    const { nextStaleAt, isExclusive = false } = report.details ?? {};
    clearTimeout(this.timers.get(folder));
    if (nextStaleAt) {
      const wait = Math.min(Math.max(Date.parse(nextStaleAt) - Date.now(), SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
      const outdate = (): void => this.outdate(folder);
      this.timers.set(folder, setTimeout(outdate, wait));
    }
    return { ...overviewModel(report, catalog, new Date()), isExclusive };
  }
}
