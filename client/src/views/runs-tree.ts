import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import type { JobKind } from '../../../server/src/protocol/jobs';
import { scopeOf } from '../catalogs/job-scope';
import { recordedRuns } from '../jobs/recorded-runs';
import type { Services } from '../jobs/services';
import { detailsOf, notes, runItemOf, type RunNode } from './run-items';

const RECORDED_JOBS: JobKind[] = [
  'extract',
  'load',
  'verify',
  'level',
  'profile',
  'publish',
  'merge',
  'populate',
  'batchRun',
  'batchRestart',
  'abort',
];

/**
 * The runs that each catalog's target has recorded. One short job reads them and ends, so an embedded database is free
 * again at once; what it read is kept until a run, a change of environment or Refresh. Typing never connects.
 */
export class RunsTree implements vscode.TreeDataProvider<RunNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly readings = new Map<string, Promise<RunNode[]>>();
  private readonly view: vscode.TreeView<RunNode>;
  private readonly subscriptions: vscode.Disposable;
  private folders = '';

  constructor(private readonly services: Services) {
    this.view = vscode.window.createTreeView('tidemark.runs', { treeDataProvider: this, showCollapseAll: true });
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.changed,
      this.view.onDidChangeVisibility(() => this.redraw()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()),
      services.environments.onDidChange(() => this.refresh()),
      services.server.onDidChangeCatalogs(() => this.followCatalogs()),
      services.controllers.onDidWork((folder) => this.refresh(folder)),
      services.jobs.onDidEndJob(
        ({ kind, folder, quiet }) => !quiet && RECORDED_JOBS.includes(kind) && this.refresh(folder),
      ),
    );
  }

  refresh(folder?: string): void {
    if (folder === undefined) this.readings.clear();
    else this.readings.delete(folder);
    this.redraw();
  }

  getTreeItem(node: RunNode): vscode.TreeItem {
    return runItemOf(node);
  }

  async getChildren(node?: RunNode): Promise<RunNode[]> {
    if (node) return node.type === 'catalog' ? this.runsOf(node.catalog) : detailsOf(node);
    if (!vscode.workspace.isTrusted) return [];
    const catalogs = await this.services.server.catalogs();
    const [only] = catalogs;
    return only && catalogs.length === 1
      ? this.runsOf(only)
      : catalogs.map((catalog) => ({ type: 'catalog', catalog }));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private redraw(): void {
    if (this.view.visible) this.changed.fire();
  }

  private async followCatalogs(): Promise<void> {
    const folders = JSON.stringify((await this.services.server.catalogs()).map(({ folder }) => folder));
    if (folders !== this.folders) this.redraw();
    this.folders = folders;
  }

  private async runsOf(catalog: CatalogSummary): Promise<RunNode[]> {
    const reading = this.readings.get(catalog.folder) ?? (this.view.visible ? this.read(catalog) : undefined);
    if (reading) this.readings.set(catalog.folder, reading);
    return reading ?? [];
  }

  private async read(catalog: CatalogSummary): Promise<RunNode[]> {
    try {
      const runs = await recordedRuns(this.services, await scopeOf(this.services, catalog));
      const { folder } = catalog;
      return runs.map((run) => ({ type: 'run', id: JSON.stringify([folder, run.runId]), folder, run }));
    } catch (error) {
      return notes('error', [messageOf(error)]);
    }
  }
}
