import { LSPErrorCodes, ResponseError, type Connection, type GenericRequestHandler } from 'vscode-languageserver';
import { entryPage, entryProblem, objectEntry } from '../language/grid/entry-page';
import { review } from '../language/grid/review';
import type { EntryRequests } from '../protocol/entries';
import { Failure, messageOf } from '../protocol/failure';
import type { CatalogFolder } from './catalog-folder';
import type { Catalogs } from './catalogs';

export function serveEntryRequests(connection: Connection, catalogs: Catalogs): void {
  function serve<M extends keyof EntryRequests>(
    method: M,
    answer: (folder: CatalogFolder, params: EntryRequests[M]['params']) => Promise<EntryRequests[M]['result']>,
  ): void {
    const handler: GenericRequestHandler<unknown, void> = async (params: EntryRequests[M]['params']) => {
      try {
        const folder = catalogs.get(params.folder);
        if (!folder) throw new Failure(`There is no catalog in ${params.folder} any more.`);
        return await answer(folder, params);
      } catch (error) {
        return new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
      }
    };
    connection.onRequest(`${method}`, handler);
  }

  serve('tidemark/entryPage', async (folder, { changes, path, open }) =>
    entryPage(await folder.drafted(changes), path, open),
  );
  serve(
    'tidemark/entryProblem',
    async (folder, { path, text, isName }) => entryProblem(await folder.snapshot(), path, text, isName) ?? null,
  );
  serve('tidemark/objectEntry', async (folder, { source, object }) => {
    const found = (await folder.snapshot()).objects.get(source)?.find(({ name }) => name === object);
    return found ? objectEntry(found) : null;
  });
  serve('tidemark/review', async (folder, { changes }) =>
    review(await folder.snapshot(), await folder.drafted(changes)),
  );
}
