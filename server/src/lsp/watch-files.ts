import {
  DidChangeWatchedFilesNotification,
  WatchKind,
  type Connection,
  type Disposable,
  type FileSystemWatcher,
} from 'vscode-languageserver';
import type { Catalogs } from './catalogs';
import { pathOf, uriOf } from './paths';

const IN_WORKSPACE: FileSystemWatcher[] = [
  { globPattern: '**/*.catalog.{yaml,yml}', kind: WatchKind.Change },
  { globPattern: '**/metadata/*.json', kind: WatchKind.Change },
  // Only a pattern that matches everything hears of folders.
  { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete },
];

/** Has the editor report changes on disk: in the workspace, and beside each open catalog outside it. */
export function watchFiles(connection: Connection, catalogs: Catalogs): void {
  const outside = new Map<string, Promise<Disposable | void>>();
  const watch = (watchers: FileSystemWatcher[]): Promise<Disposable | void> =>
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers })
      .catch(() => connection.console.warn('The editor does not watch files, so changes on disk may go unnoticed.'));

  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const path of changes.flatMap(({ uri }) => pathOf(uri) ?? [])) catalogs.diskChanged(path);
  });
  void watch(IN_WORKSPACE);

  catalogs.onDidChange((path, folder) => {
    if (!folder || catalogs.isInWorkspace(path)) {
      void outside.get(path)?.then((registration) => registration?.dispose());
      outside.delete(path);
    } else if (!outside.has(path)) {
      // One folder each: the catalog may lie in a home folder, which is too large to watch whole.
      const baseUris = [uriOf(path), `${uriOf(path)}/metadata`];
      outside.set(path, watch(baseUris.map((baseUri) => ({ globPattern: { baseUri, pattern: '*' } }))));
    }
  });
}
