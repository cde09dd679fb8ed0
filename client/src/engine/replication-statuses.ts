import * as vscode from 'vscode';
import type { JobResults } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import type { Environments } from '../catalogs/environments';
import { scopeOf } from '../catalogs/job-scope';
import type { LanguageServer } from '../catalogs/language-server';
import type { Secrets } from '../catalogs/secrets';
import type { Activity } from './activity';
import type { JobRunner } from './job-runner';

type Statuses = JobResults['replicationStatus'] & { countedAt: string };

/** What each catalog's target says of its replications. The tree and the forms share one reading; typing never connects. */
export class ReplicationStatuses implements vscode.Disposable {
  private readonly outdated = new vscode.EventEmitter<void>();
  readonly onDidOutdate = this.outdated.event;
  private readonly readings = new Map<string, Promise<Statuses>>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly services: {
      server: LanguageServer;
      environments: Environments;
      secrets: Secrets;
      jobs: JobRunner;
      activity: Activity;
    },
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.outdated,
      services.activity.onDidChange((folder) => this.refresh(folder)),
    );
  }

  of(folder: string): Promise<Statuses> {
    const reading = this.readings.get(folder) ?? this.read(folder);
    this.readings.set(folder, reading);
    return reading;
  }

  /** Readings may end out of order. */
  isLatest(folder: string, reading: Promise<Statuses>): boolean {
    return this.readings.get(folder) === reading;
  }

  refresh(folder?: string): void {
    if (folder === undefined) this.readings.clear();
    else this.readings.delete(folder);
    this.outdated.fire();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async read(folder: string): Promise<Statuses> {
    const { server, jobs } = this.services;
    const scope = await scopeOf(this.services, await chooseCatalog(server, folder));
    const countedAt = new Date().toISOString();
    const statuses = await jobs.run('Counting waiting records', 'replicationStatus', { selectors: [] }, scope, {
      quiet: true,
    });
    return { ...statuses, countedAt };
  }
}
