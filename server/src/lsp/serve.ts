import {
  TextDocuments,
  TextDocumentSyncKind,
  CodeActionKind,
  type ClientCapabilities,
  type Connection,
  type InitializeParams,
  type ServerCapabilities,
} from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { serveAnnotations } from './annotations';
import { serveCatalogRequests } from './catalog-requests';
import { Catalogs } from './catalogs';
import { serveCodeActions } from './code-actions';
import { serveCompletion } from './completion';
import { serveEditRequests } from './edit-requests';
import { serveEntryRequests } from './entry-requests';
import { serveGridRequests } from './grid-requests';
import { serveLineage } from './lineage-requests';
import { serveNavigation } from './navigation';
import { pathOf } from './paths';
import { publishDiagnostics } from './publish-diagnostics';
import { serveRename } from './rename';
import { watchCatalogs, watchWorkspace } from './watch-files';
import { serveWorkspaceRequests } from './workspace-requests';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: TextDocumentSyncKind.Incremental,
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
  completionProvider: { triggerCharacters: [' ', '$', '.'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  workspaceSymbolProvider: true,
  foldingRangeProvider: true,
  inlayHintProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
};

interface Host {
  /** Whether the editor has the commands that code lenses call. */
  hasCommands: boolean;
}

/** Connects the protocol's messages to the catalogs. Each feature registers its own handlers. */
export function serve(connection: Connection, { hasCommands }: Host): void {
  const documents = new TextDocuments(TextDocument);
  const catalogs = new Catalogs(documents);
  let client: ClientCapabilities = {};

  connection.onInitialize((params) => {
    client = params.capabilities;
    connection.onInitialized(() => start(connection, params, catalogs));
    const capabilities = { ...CAPABILITIES, codeLensProvider: hasCommands ? {} : undefined };
    return { serverInfo: { name: 'tidemark' }, capabilities };
  });
  documents.onDidChangeContent(({ document }) => catalogs.bufferChanged(document.uri));
  documents.onDidClose(({ document }) => catalogs.bufferClosed(document.uri));
  watchCatalogs(catalogs);
  publishDiagnostics(connection, catalogs);
  const features = [
    serveCompletion,
    serveNavigation,
    serveLineage,
    serveRename,
    serveAnnotations,
    serveCodeActions,
    serveCatalogRequests,
    serveEditRequests,
    serveEntryRequests,
    serveGridRequests,
    serveWorkspaceRequests,
  ];
  for (const serveFeature of features) serveFeature(connection, catalogs, () => client);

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
