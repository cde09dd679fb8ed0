import type { Connection } from 'vscode-languageserver';
import { lineageOf } from '../language/lineage/lineage';
import type { LineageRequests } from '../protocol/lineage';
import type { Catalogs } from './catalogs';

type Request = LineageRequests['tidemark/lineage'];

export function serveLineage(connection: Connection, catalogs: Catalogs): void {
  connection.onRequest('tidemark/lineage', async ({ folder, focus }: Request['params']): Promise<Request['result']> => {
    const snapshot = await catalogs.get(folder)?.snapshot();
    return snapshot ? lineageOf(snapshot, focus) : null;
  });
}
