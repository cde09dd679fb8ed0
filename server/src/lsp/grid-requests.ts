import type { Connection } from 'vscode-languageserver';
import { catalogGrid } from '../language/grid/catalog-grid';
import { objectDetails } from '../language/grid/object-details';
import { replicationForm } from '../language/grid/replication-form';
import { replicationNamed } from '../language/staging';
import type { GridRequests } from '../protocol/grid';
import type { Catalogs } from './catalogs';

export function serveGridRequests(connection: Connection, catalogs: Catalogs): void {
  function serve<M extends keyof GridRequests>(
    method: M,
    handler: (params: GridRequests[M]['params']) => Promise<GridRequests[M]['result']>,
  ): void {
    connection.onRequest(method, handler);
  }

  serve('tidemark/grid', async ({ folder }) => {
    const snapshot = await catalogs.get(folder)?.snapshot();
    return snapshot ? catalogGrid(snapshot.catalog, snapshot, snapshot.problems) : { rows: [], withoutMetadata: [] };
  });
  serve('tidemark/replicationForm', async ({ folder, replication, table, changes = [] }) => {
    const snapshot = await catalogs.get(folder)?.drafted(changes);
    const resolved = snapshot && replicationNamed(snapshot, replication);
    return resolved ? replicationForm(snapshot.catalog, resolved, snapshot.diagnostics, table) : null;
  });
  serve('tidemark/gridDetails', async ({ folder, source, object }) => {
    const snapshot = await catalogs.get(folder)?.snapshot();
    const found = snapshot?.objects.get(source)?.find(({ name }) => name === object);
    const metadata = snapshot?.metadata.get(source);
    return found && metadata ? objectDetails(found, metadata) : null;
  });
}
