import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { reportingFailure } from '../commands/register';
import { setEnabled } from '../commands/set-enabled';
import { subjectOf } from '../common/subject';
import type { Services } from '../jobs/services';
import { groupItemOf } from './catalog-groups';
import { treeItemOf } from './catalog-items';
import { childrenOf, type TreeNode } from './catalog-nodes';

export function registerCatalogTree(services: Services): vscode.Disposable {
  const { server, output } = services;
  const changed = new vscode.EventEmitter<void>();
  /** What VS Code was given since the last redraw, by parent. */
  let shown = new Map<TreeNode | undefined, Promise<TreeNode[]>>();
  const view = vscode.window.createTreeView<TreeNode>('tidemark.catalog', {
    canSelectMany: true,
    showCollapseAll: true,
    // Otherwise switching an object on would switch on its excluded fields too.
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren(node) {
        const children = childrenOf(server, node);
        shown.set(node, children);
        return children;
      },
      getTreeItem: (node) => ('section' in node ? groupItemOf(node) : treeItemOf(node)),
    },
  });

  function redraw(): void {
    shown = new Map();
    changed.fire();
  }

  /** A click on a check box can be lost during a redraw, and one saved change is announced several times. */
  async function redrawIfChanged(): Promise<void> {
    const checked = shown;
    const isSame = async ([node, children]: [TreeNode | undefined, Promise<TreeNode[]>]): Promise<boolean> =>
      isDeepStrictEqual(await children, await childrenOf(server, node));
    const answers = await Promise.all([...checked].map((entry) => isSame(entry).catch(() => false)));
    if (checked === shown && answers.includes(false)) redraw();
  }

  async function onTicked({ items }: vscode.TreeCheckboxChangeEvent<TreeNode>): Promise<void> {
    for (const [node, state] of items) {
      const isOn = state === vscode.TreeItemCheckboxState.Checked;
      const switched = (): Promise<boolean> => setEnabled(services, subjectOf(node, undefined), isOn).then(() => true);
      // Puts a box back whose change was refused.
      if (!(await reportingFailure(output, switched))) redraw();
    }
  }

  return vscode.Disposable.from(
    view,
    changed,
    server.onDidChangeCatalogs(redrawIfChanged),
    view.onDidChangeCheckboxState(onTicked),
  );
}
