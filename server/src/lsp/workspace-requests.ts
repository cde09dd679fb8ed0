import type { Connection } from 'vscode-languageserver';
import { workspaceForm } from '../language/grid/workspace-form';
import type { WorkspaceFormRequests } from '../protocol/workspace-form';
import type { Catalogs } from './catalogs';

export function serveWorkspaceRequests(connection: Connection, catalogs: Catalogs): void {
  function serve<M extends keyof WorkspaceFormRequests>(
    method: M,
    handler: (params: WorkspaceFormRequests[M]['params']) => Promise<WorkspaceFormRequests[M]['result']>,
  ): void {
    connection.onRequest(method, handler);
  }

  serve('tidemark/workspaceNames', async ({ folder }) => {
    const snapshot = await catalogs.get(folder)?.snapshot();
    return [...(snapshot?.catalog.workspaces.keys() ?? [])];
  });
  serve('tidemark/workspaceForm', async ({ folder, workspace }) => {
    const snapshot = await catalogs.get(folder)?.snapshot();
    const found = snapshot?.catalog.workspaces.get(workspace);
    return snapshot && found ? workspaceForm(snapshot.catalog, snapshot, found) : null;
  });
}
