import * as vscode from 'vscode';
import type { LanguageServer } from '../catalogs/language-server';
import type { Services } from '../jobs/services';
import { workspaceItemOf, type WorkspaceNode } from './workspace-items';

/** A batch's next time passes without any file changing. */
const REDRAW_MS = 60_000;

/** Shows what the files say, and never connects. */
export function registerWorkspacesTree({ server }: Services): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<WorkspaceNode>('tidemark.workspaces', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => (node ? childrenOf(server, node) : roots(server)),
      getTreeItem: workspaceItemOf,
    },
  });
  const timer = setInterval(() => view.visible && changed.fire(), REDRAW_MS);
  return vscode.Disposable.from(
    { dispose: () => clearInterval(timer) },
    view,
    changed,
    server.onDidChangeCatalogs(() => changed.fire()),
  );
}

async function roots(server: LanguageServer): Promise<WorkspaceNode[]> {
  const catalogs = (await server.catalogs()).flatMap(({ folder, workspaces, templates, batches }): WorkspaceNode[] =>
    workspaces.length + templates.length + batches.length > 0
      ? [{ type: 'catalog', folder, workspaces, templates, batches }]
      : [],
  );
  const [only] = catalogs;
  return only && catalogs.length === 1 ? childrenOf(server, only) : catalogs;
}

async function childrenOf(server: LanguageServer, node: WorkspaceNode): Promise<WorkspaceNode[]> {
  const { folder } = node;
  switch (node.type) {
    case 'catalog':
      return [
        ...node.workspaces.map((it): WorkspaceNode => ({ type: 'workspace', folder, workspace: it.name, summary: it })),
        ...node.templates.map((name): WorkspaceNode => ({ type: 'template', folder, entry: ['templates', name] })),
        ...node.batches.map((it): WorkspaceNode => ({ type: 'batch', folder, batch: it.name, summary: it })),
      ];
    case 'workspace': {
      const { workspace, summary } = node;
      return summary.schemas.map(({ name, sources }) => ({ type: 'schema', folder, workspace, schema: name, sources }));
    }
    case 'schema': {
      const { workspace, schema } = node;
      const tables = await server.request('tidemark/sandboxTables', { folder, workspace, schema });
      return tables.map((summary) => ({ type: 'table', folder, summary }));
    }
    case 'batch': {
      const { steps } = node.summary;
      const path = ['batches', node.batch, 'steps'];
      // A step that can't be read is not listed, and the others' positions are then unknown.
      const { rows } = await server.request('tidemark/entryPage', { folder, changes: [], path });
      const isWhole = rows.length === steps.length;
      return steps.map((summary, at) => ({
        type: 'step',
        folder,
        summary,
        entry: isWhole ? [...path, at] : undefined,
      }));
    }
    case 'template':
    case 'table':
    case 'step':
      return [];
  }
}
