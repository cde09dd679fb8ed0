import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import { scopeOf } from '../catalogs/job-scope';
import { totals } from '../engine/report-text';
import { recordedRuns } from '../jobs/recorded-runs';
import type { Services } from '../jobs/services';
import { detailsOf, notes, runItemOf, type RunNode } from './run-items';

/**
 * The runs that each catalog's target has recorded. One short job reads them and ends, so an embedded database is free
 * again at once; what it read is kept until the activity stream says that it is out of date.
 */
export class RunsTree implements vscode.TreeDataProvider<RunNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly readings = new Map<string, Promise<RunNode[]>>();
  private readonly view: vscode.TreeView<RunNode>;
  private readonly subscriptions: vscode.Disposable;
  private readonly progress = new Map<string, string>();
  private folders = '';

  constructor(private readonly services: Services) {
    this.view = vscode.window.createTreeView('tidemark.runs', { treeDataProvider: this, showCollapseAll: true });
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.changed,
      this.view.onDidChangeVisibility(() => this.redraw()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()),
      services.server.onDidChangeCatalogs(() => this.followCatalogs()),
      services.activity.watch(this.view),
      services.activity.onDidChange((folder) => this.refresh(folder)),
      services.activity.onDidProgress((folder) => this.followProgress(folder)),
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

  /** A click can be lost during a redraw, so only new figures cause one. */
  private followProgress(folder: string): void {
    const figures = this.services.activity.running(folder).map(totals).join();
    if (figures !== (this.progress.get(folder) ?? '') && figures !== '') this.redraw();
    this.progress.set(folder, figures);
  }

  private async followCatalogs(): Promise<void> {
    const folders = JSON.stringify((await this.services.server.catalogs()).map(({ folder }) => folder));
    if (folders !== this.folders) this.redraw();
    this.folders = folders;
  }

  private async runsOf(catalog: CatalogSummary): Promise<RunNode[]> {
    const reading = this.readings.get(catalog.folder) ?? (this.view.visible ? this.read(catalog) : undefined);
    if (reading) this.readings.set(catalog.folder, reading);
    return ((await reading) ?? []).map((node) => {
      if (node.type !== 'run' || node.run.status !== 'running') return node;
      const live = this.services.activity.running(node.folder).find(({ runId }) => runId === node.run.runId);
      return { ...node, run: { ...node.run, ...live } };
    });
  }

  private async read(catalog: CatalogSummary): Promise<RunNode[]> {
    try {
      const { runs } = await recordedRuns(this.services, await scopeOf(this.services, catalog));
      const { folder } = catalog;
      return runs.map((run) => ({ type: 'run', id: JSON.stringify([folder, run.runId]), folder, run }));
    } catch (error) {
      return notes('error', [messageOf(error)]);
    }
  }
}
