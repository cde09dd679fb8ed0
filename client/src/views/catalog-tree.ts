import * as vscode from 'vscode';
import type { Services } from '../services';
import { treeItemOf } from './catalog-items';
import { childrenOf, type CatalogNode } from './catalog-nodes';

export function registerCatalogTree({ server }: Services): vscode.Disposable {
  return vscode.window.createTreeView<CatalogNode>('tidemark.catalog', {
    canSelectMany: true,
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: server.onDidChangeCatalogs,
      getChildren: (node) => childrenOf(server, node),
      getTreeItem: treeItemOf,
    },
  });
}
