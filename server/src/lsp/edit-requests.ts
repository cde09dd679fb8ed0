import { LSPErrorCodes, ResponseError, type Connection } from 'vscode-languageserver';
import { groupBy } from '../common/group-by';
import { planEdits } from '../language/edits/plan-edits';
import type { EditRequests, FileEdits } from '../protocol/edits';
import { Failure, messageOf } from '../protocol/failure';
import type { Catalogs } from './catalogs';

type Params = EditRequests['tidemark/planEdits']['params'];

export function serveEditRequests(connection: Connection, catalogs: Catalogs): void {
  connection.onRequest('tidemark/planEdits', (params: Params) =>
    // The library would put its own words before the message of any other error.
    plan(catalogs, params).catch((error: unknown) => new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error))),
  );
}

async function plan(catalogs: Catalogs, { folder: path, changes }: Params): Promise<FileEdits[]> {
  const folder = catalogs.get(path);
  if (!folder) throw new Failure(`There is no catalog in ${path}. Add a *.catalog.yaml file first.`);
  const snapshot = await folder.snapshot();
  const byFile = groupBy(planEdits(snapshot.catalog, snapshot, changes), ({ file }) => file);
  return [...snapshot.texts].flatMap(([file, document]) => {
    const edits = byFile.get(file)?.map(({ start, end, text }) => ({
      range: { start: document.positionAt(start), end: document.positionAt(end) },
      newText: text,
    }));
    return edits ? { file, text: document.getText(), edits } : [];
  });
}
