import { TextDocuments, TextDocumentSyncKind, type Connection, type InitializeParams } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { serveCatalogRequests } from './catalog-requests';
import { Catalogs } from './catalogs';
import { pathOf } from './paths';
import { publishDiagnostics } from './publish-diagnostics';
import { watchCatalogs, watchWorkspace } from './watch-files';

/** Connects the protocol's messages to the catalogs. Each feature registers its own handlers. */
export function serve(connection: Connection): void {
  const documents = new TextDocuments(TextDocument);
  const catalogs = new Catalogs(documents);

  connection.onInitialize((params) => {
    connection.onInitialized(() => start(connection, params, catalogs));
    return {
      serverInfo: { name: 'tidemark' },
      capabilities: {
        textDocumentSync: TextDocumentSyncKind.Incremental,
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });
  documents.onDidChangeContent(({ document }) => catalogs.bufferChanged(document.uri));
  documents.onDidClose(({ document }) => catalogs.bufferClosed(document.uri));
  watchCatalogs(catalogs);
  publishDiagnostics(connection, catalogs);
  serveCatalogRequests(connection, catalogs);

  documents.listen(connection);
  connection.listen();
}

function start(connection: Connection, { capabilities, workspaceFolders }: InitializeParams, catalogs: Catalogs): void {
  const pathsOf = (folders: { uri: string }[]): string[] => folders.flatMap(({ uri }) => pathOf(uri) ?? []);
  if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) watchWorkspace(connection, catalogs);
  if (capabilities.workspace?.workspaceFolders) {
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
      catalogs.changeRoots(pathsOf(added), pathsOf(removed)),
    );
  }
  catalogs.changeRoots(pathsOf(workspaceFolders ?? []), []);
}
