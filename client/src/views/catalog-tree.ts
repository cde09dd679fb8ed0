import * as vscode from 'vscode';
import { reportingFailure } from '../commands/register';
import { setEnabled } from '../commands/set-enabled';
import { subjectOf } from '../commands/subject';
import type { Services } from '../services';
import { treeItemOf } from './catalog-items';
import { childrenOf, type CatalogNode } from './catalog-nodes';

export function registerCatalogTree(services: Services): vscode.Disposable {
  const { server, output } = services;
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<CatalogNode>('tidemark.catalog', {
    canSelectMany: true,
    showCollapseAll: true,
    // Otherwise switching an object on would switch on its excluded fields too.
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => childrenOf(server, node),
      getTreeItem: treeItemOf,
    },
  });

  async function onTicked({ items }: vscode.TreeCheckboxChangeEvent<CatalogNode>): Promise<void> {
    for (const [node, state] of items) {
      const isOn = state === vscode.TreeItemCheckboxState.Checked;
      await reportingFailure(output, () => setEnabled(services, subjectOf(node, undefined), isOn));
    }
    // Puts a box back whose change was refused.
    changed.fire();
  }

  return vscode.Disposable.from(
    view,
    changed,
    server.onDidChangeCatalogs(() => changed.fire()),
    view.onDidChangeCheckboxState(onTicked),
  );
}
