import { join } from 'node:path';
import type { Connection, GenericRequestHandler } from 'vscode-languageserver';
import { listEnvironments } from '../folder/environment';
import type { CatalogMethod, CatalogSummary, ParamsOf, ResultOf } from '../protocol/catalogs';
import type { CatalogFolder } from './catalog-folder';
import type { Catalogs } from './catalogs';
import { catalogSummary, disabledFields, fieldSummaries, keyPlaceOf, objectSummaries, placeOf } from './summaries';
import { sandboxTables } from './workspace-summaries';

type Handlers = { [M in CatalogMethod]: (params: ParamsOf<M>) => Promise<ResultOf<M>> };

export function serveCatalogRequests(connection: Connection, catalogs: Catalogs): void {
  const handlers: Handlers = {
    'tidemark/catalogs': async () => {
      // A catalog that can't be read must not hide the others. Publishing its diagnostics has said why.
      const summaries = await Promise.allSettled((await catalogs.all()).map(summarise));
      return summaries.flatMap((it) => (it.status === 'fulfilled' && it.value.files.length > 0 ? it.value : []));
    },
    'tidemark/objects': async ({ folder, source }) => {
      const snapshot = await catalogs.get(folder)?.snapshot();
      return snapshot ? objectSummaries(snapshot, source) : [];
    },
    'tidemark/sandboxTables': async ({ folder, workspace, schema }) => {
      const snapshot = await catalogs.get(folder)?.snapshot();
      return snapshot ? sandboxTables(snapshot, workspace, schema) : [];
    },
    'tidemark/disabledFields': async ({ folder }) => {
      const snapshot = await catalogs.get(folder)?.snapshot();
      return snapshot ? disabledFields(snapshot) : [];
    },
    'tidemark/place': async (params) => {
      const snapshot = await catalogs.get(params.folder)?.snapshot();
      return snapshot ? placeOf(snapshot, params) : null;
    },
    'tidemark/keyPlace': async ({ folder, path }) => {
      const snapshot = await catalogs.get(folder)?.snapshot();
      return snapshot ? keyPlaceOf(snapshot, path) : null;
    },
    'tidemark/rereadMetadata': ({ folder }) => {
      catalogs.diskChanged(join(folder, 'metadata'));
      return Promise.resolve(null);
    },
    'tidemark/fields': async ({ folder, source, object }) => {
      const snapshot = await catalogs.get(folder)?.snapshot();
      const found = snapshot?.objects.get(source)?.find(({ name }) => name === object);
      return found ? fieldSummaries(found, snapshot?.metadata.get(source)) : [];
    },
  };
  for (const [method, handler] of Object.entries<GenericRequestHandler<unknown, void>>(handlers)) {
    connection.onRequest(method, handler);
  }
}

async function summarise(folder: CatalogFolder): Promise<CatalogSummary> {
  const summary = catalogSummary(await folder.snapshot());
  return { folder: folder.path, environments: await listEnvironments(folder.path), ...summary };
}
