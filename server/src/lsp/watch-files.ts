import { watch, type FSWatcher } from 'node:fs';
import { dirname, join } from 'node:path';
import { DidChangeWatchedFilesNotification, WatchKind, type Connection } from 'vscode-languageserver';
import type { Catalogs } from './catalogs';
import { pathOf } from './paths';

const PATTERNS = [
  { globPattern: '**/*.catalog.{yaml,yml}', kind: WatchKind.Change },
  { globPattern: '**/metadata/*.json', kind: WatchKind.Change },
  { globPattern: '**/metadata/replications/*.json', kind: WatchKind.Change },
  { globPattern: '**/*.sql', kind: WatchKind.Change },
  // Only a pattern that matches everything hears of folders.
  { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete },
];

/** Has the editor report what changes on disk in its workspace. */
export function watchWorkspace(connection: Connection, catalogs: Catalogs): void {
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const path of changes.flatMap(({ uri }) => pathOf(uri) ?? [])) catalogs.diskChanged(path);
  });
  connection.client
    .register(DidChangeWatchedFilesNotification.type, { watchers: PATTERNS })
    .catch(() => connection.console.warn('The editor does not watch files, so new catalogs may go unnoticed.'));
}

/**
 * Watches each catalog's own folders. The editor sees nothing outside its workspace, and on Linux it can miss a folder
 * made together with its parent, as by a copy or a checkout. On Windows a watch keeps the folders above it from being
 * renamed, so there the workspace is left to the editor.
 */
export function watchCatalogs(catalogs: Catalogs): void {
  const watchers = new Map<string, FSWatcher[]>();
  catalogs.onDidChange((path, folder) => {
    const wanted = folder && !(process.platform === 'win32' && catalogs.isInWorkspace(path));
    // Renewed on each change, as either folder may have been made or replaced. The old ones go last, to leave no gap.
    const renewed = wanted
      ? [
          ...new Set([
            path,
            join(path, 'metadata'),
            join(path, 'metadata', 'replications'),
            ...folder.sqlFiles.map(dirname),
          ]),
        ].flatMap((each) => watchFolder(each, catalogs) ?? [])
      : [];
    watchers.get(path)?.forEach((watcher) => watcher.close());
    watchers.set(path, renewed);
  });
}

/** Undefined for a folder that is not there. */
function watchFolder(path: string, catalogs: Catalogs): FSWatcher | undefined {
  try {
    const watcher = watch(path, { persistent: false }, (_event, name) => catalogs.diskChanged(join(path, name ?? '')));
    return watcher.on('error', () => watcher.close());
  } catch {
    return undefined;
  }
}
