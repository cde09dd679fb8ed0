import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { JobKind } from '../../../server/src/protocol/jobs';
import type { JobEvent, RunReport } from '../../../server/src/protocol/runs';
import type { Environments } from '../catalogs/environments';
import { scopeOf } from '../catalogs/job-scope';
import type { LanguageServer } from '../catalogs/language-server';
import type { Secrets } from '../catalogs/secrets';
import type { Controllers } from './controllers';
import type { JobRunner } from './job-runner';

/** News that comes together is told once. */
const GATHER_MS = 400;
/** A glance at another tab must not cost a new process. */
const LINGER_MS = 2000;
/** Longer than auto-save's delay, so that a connection which is half typed is not tried. */
const REST_MS = 1500;
const RESTART_MS = 30_000;
/** The jobs that change nothing, also when the user starts them. Screens read with quiet jobs, which never count. */
const READING_JOBS: JobKind[] = ['check', 'objects', 'suggest', 'status', 'testConnection', 'notify'];

/** A tree view or a panel. */
export interface Screen {
  readonly visible: boolean;
  onDidChangeVisibility: vscode.Event<unknown>;
}

interface Sources {
  server: LanguageServer;
  environments: Environments;
  secrets: Secrets;
  jobs: JobRunner;
  controllers: Controllers;
}

/** The one stream from which screens learn that what they read from a target is out of date. */
export class Activity implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<string>();
  /** Gives the folder to read again: after a job, a run of any process, or a change of its settings. Never on typing. */
  readonly onDidChange = this.changed.event;
  private readonly progressed = new vscode.EventEmitter<string>();
  /** Gives, each second, the folder that has runs going. `running` has them, so nothing needs to be read. */
  readonly onDidProgress = this.progressed.event;
  private readonly reconfigured = new vscode.EventEmitter<string>();
  /** The part of `onDidChange` that is a saved catalog or `.env` file, another environment or another secret. */
  readonly onDidReconfigure = this.reconfigured.event;

  private readonly screens = new Set<{ screen: Screen; folder?: string }>();
  private readonly settings = new Map<string, string>();
  private readonly watchers = new Map<string, { stopper: AbortController; running: RunReport[] }>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly subscriptions: vscode.Disposable;
  private secretChanges = 0;
  private reviews = Promise.resolve();

  constructor(
    private readonly sources: Sources,
    onDidChangeSecrets: vscode.Event<unknown>,
  ) {
    const review = (): void => this.review();
    const reviewAtRest = (): void => {
      clearTimeout(this.timers.get('rest'));
      this.timers.delete('rest');
      this.later('rest', this.settings.size > 0 ? REST_MS : 0, review);
    };
    // The language server reads no values, and so says nothing of these.
    const variables = vscode.workspace.createFileSystemWatcher('**/.env*');
    this.subscriptions = vscode.Disposable.from(
      variables,
      ...[variables.onDidCreate, variables.onDidChange, variables.onDidDelete].map((on) => on(reviewAtRest)),
      this.changed,
      this.progressed,
      this.reconfigured,
      sources.jobs.onDidEndJob(({ kind, folder, quiet }) => quiet || READING_JOBS.includes(kind) || this.tell(folder)),
      sources.controllers.onDidWork((folder) => this.tell(folder)),
      sources.environments.onDidChange(review),
      sources.server.onDidChangeCatalogs(reviewAtRest),
      vscode.workspace.onDidSaveTextDocument(reviewAtRest),
      vscode.workspace.onDidGrantWorkspaceTrust(review),
      onDidChangeSecrets(() => {
        this.secretChanges += 1;
        review();
      }),
    );
  }

  /** Looks out for other processes' runs while the screen is visible: in one folder, or else in all. */
  watch(screen: Screen, folder?: string): vscode.Disposable {
    const entry = { screen, folder };
    const follow = (): void => (screen.visible ? this.review() : this.later('linger', LINGER_MS, () => this.review()));
    const subscription = screen.onDidChangeVisibility(follow);
    this.screens.add(entry);
    if (screen.visible) this.review();
    return new vscode.Disposable(() => {
      subscription.dispose();
      this.screens.delete(entry);
      this.later('linger', LINGER_MS, () => this.review());
    });
  }

  /** Watches one folder for a screen, and calls `onChange` when it has to read again. */
  follow(screen: Screen, folder: string, onChange: () => void): vscode.Disposable {
    return vscode.Disposable.from(
      this.watch(screen, folder),
      this.onDidChange((changed) => changed === folder && onChange()),
    );
  }

  /** As of a second ago. Empty for a folder that no screen watches. */
  running(folder: string): RunReport[] {
    return this.watchers.get(folder)?.running ?? [];
  }

  /** For a Refresh button. */
  refresh(): void {
    for (const folder of this.settings.keys()) this.changed.fire(folder);
  }

  dispose(): void {
    this.screens.clear();
    this.timers.forEach(clearTimeout);
    this.subscriptions.dispose();
  }

  private tell(folder: string): void {
    this.later(`tell ${folder}`, GATHER_MS, () => this.changed.fire(folder));
  }

  private later(key: string, ms: number, action: () => void): void {
    if (this.timers.has(key)) return;
    const act = (): void => {
      this.timers.delete(key);
      action();
    };
    this.timers.set(key, setTimeout(act, ms));
  }

  /** It fails only while the language server is away, which says that the catalogs changed when it is back. */
  private review(): void {
    this.reviews = this.reviews.then(() => this.followCatalogs()).catch(() => undefined);
  }

  private async followCatalogs(): Promise<void> {
    const catalogs = await this.sources.server.catalogs();
    for (const folder of this.settings.keys()) {
      if (catalogs.some((catalog) => catalog.folder === folder)) continue;
      this.settings.delete(folder);
      this.stopWatcher(folder);
    }
    for (const catalog of catalogs) {
      const { folder } = catalog;
      const [before, now] = [this.settings.get(folder), await this.settingsOf(catalog)];
      this.settings.set(folder, now);
      if (before !== undefined && before !== now) {
        this.stopWatcher(folder);
        this.reconfigured.fire(folder);
        this.tell(folder);
      }
      const isSeen = [...this.screens].some((it) => it.screen.visible && (it.folder ?? folder) === folder);
      if (!isSeen || !vscode.workspace.isTrusted) this.stopWatcher(folder);
      else if (!this.watchers.has(folder)) void this.runWatcher(catalog);
    }
  }

  /** Jobs read the files on disk, so an unsaved edit is no change. */
  private async settingsOf({ folder, files }: CatalogSummary): Promise<string> {
    const environment = this.sources.environments.chosen(folder);
    const savedAt = async (name: string): Promise<number | undefined> =>
      (await stat(join(folder, name)).catch(() => undefined))?.mtimeMs;
    const times = await Promise.all([...files, '.env', `.env.${environment}`].map(savedAt));
    return JSON.stringify([environment, times, this.secretChanges, vscode.workspace.isTrusted]);
  }

  private stopWatcher(folder: string): void {
    this.watchers.get(folder)?.stopper.abort();
    this.watchers.delete(folder);
  }

  /** Its first look always counts as news, since anything may have happened while no one watched. */
  private async runWatcher(catalog: CatalogSummary): Promise<void> {
    const { folder, replications } = catalog;
    const watcher = { stopper: new AbortController(), running: [] as RunReport[] };
    const { signal } = watcher.stopper;
    this.watchers.set(folder, watcher);
    const onEvent = (event: JobEvent): void => {
      if (event.type !== 'target.seen' || signal.aborted) return;
      watcher.running = event.running;
      if (event.changed) this.tell(folder);
      this.progressed.fire(folder);
    };
    const request = { stagingSchemas: replications.map(({ schema }) => schema) };
    // The screens' own readings meet the same failure, and show it.
    await scopeOf(this.sources, catalog)
      .then((scope) => this.sources.jobs.run('Watching', 'watch', request, scope, { quiet: true, signal, onEvent }))
      .catch(() => undefined);
    if (signal.aborted) return;
    watcher.running = [];
    this.tell(folder);
    this.later(`restart ${folder}`, RESTART_MS, () => {
      if (this.watchers.get(folder) === watcher) this.stopWatcher(folder);
      this.review();
    });
  }
}
