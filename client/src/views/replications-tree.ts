import * as vscode from 'vscode';
import { messageOf } from '../../../server/src/protocol/failure';
import type { Services } from '../jobs/services';
import { replicationItemOf, type Known, type ReplicationNode } from './replication-items';

type CatalogNode = Extract<ReplicationNode, { type: 'catalog' }>;

/** Shows what the files say at once, and adds the waiting records when the target has counted them. */
export function registerReplicationsTree({ server, statuses, activity }: Services): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const known = new Map<string, Known>();
  let catalogs: CatalogNode[] = [];
  const view = vscode.window.createTreeView<ReplicationNode>('tidemark.replications', {
    canSelectMany: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) =>
        node ? childrenOf(node) : catalogs.length === 1 ? catalogs.flatMap(childrenOf) : catalogs,
      getTreeItem: (node) => replicationItemOf(node, known.get(node.folder)),
    },
  });

  async function followCatalogs(): Promise<void> {
    const all = await server.catalogs();
    const latest = all.flatMap(({ folder, replications }): CatalogNode[] =>
      replications.length > 0 ? [{ type: 'catalog', folder, replications }] : [],
    );
    if (JSON.stringify(latest) === JSON.stringify(catalogs)) return;
    catalogs = latest;
    changed.fire();
    count();
  }

  function count(): void {
    if (view.visible && vscode.workspace.isTrusted) catalogs.forEach(({ folder }) => void countIn(folder));
  }

  async function countIn(folder: string): Promise<void> {
    const reading = statuses.of(folder);
    const answer = await reading.catch((error: unknown) => ({ failure: messageOf(error) }));
    if (!statuses.isLatest(folder, reading) || answer === known.get(folder)) return;
    known.set(folder, answer);
    changed.fire();
  }

  return vscode.Disposable.from(
    view,
    changed,
    server.onDidChangeCatalogs(followCatalogs),
    activity.watch(view),
    statuses.onDidOutdate(count),
    view.onDidChangeVisibility(count),
  );
}

function childrenOf(node: ReplicationNode): ReplicationNode[] {
  const { folder } = node;
  if (node.type === 'table') return [];
  return node.type === 'catalog'
    ? node.replications.map((summary) => ({ type: 'replication', folder, replication: summary.name, summary }))
    : node.summary.tables.map((summary) => ({ ...node, type: 'table', table: summary.name, summary }));
}
