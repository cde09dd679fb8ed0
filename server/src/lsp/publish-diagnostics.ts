import { MessageType, ShowMessageNotification, type Connection, type Diagnostic } from 'vscode-languageserver';
import { CATALOGS_CHANGED } from '../protocol/catalogs';
import { messageOf } from '../protocol/failure';
import type { CatalogFolder } from './catalog-folder';
import type { Catalogs } from './catalogs';
import { diagnosticsByUri } from './diagnostics';

/** Joins a burst of keystrokes or file events into one analysis, and is too short to notice. */
const DELAY_MS = 15;
/** A slow request can use up that delay. Its answer is then still to be sent, and must not wait for the analysis. */
const FLUSH_MS = 5;

/** Analyses each catalog that changes, replaces its diagnostics, and tells the views. */
export function publishDiagnostics(connection: Connection, catalogs: Catalogs): void {
  const timers = new Map<string, NodeJS.Timeout>();
  const marked = new Map<string, string[]>();
  const told = new Set<string>();

  /** With no word, a catalog that can't be checked would look correct. With one a keystroke, it could not be edited. */
  function tellOnce(message: string): void {
    if (!told.has(message))
      void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Error, message });
    told.add(message);
  }

  function replace(path: string, found: Map<string, Diagnostic[]>): void {
    for (const uri of new Set([...(marked.get(path) ?? []), ...found.keys()])) {
      void connection.sendDiagnostics({ uri, diagnostics: found.get(uri) ?? [] });
    }
    marked.set(path, [...found.keys()]);
    void connection.sendNotification(CATALOGS_CHANGED);
  }

  async function analyse(folder: CatalogFolder): Promise<void> {
    const snapshot = folder.snapshot();
    const found = await snapshot
      .then((analysed) => diagnosticsByUri(folder.path, analysed))
      .catch((error: unknown) => {
        tellOnce(`The catalog in ${folder.path} could not be checked: ${messageOf(error)}`);
        return new Map<string, Diagnostic[]>();
      });
    // If it changed meanwhile, a newer analysis is on its way.
    if (folder.isCurrent(snapshot)) replace(folder.path, found);
  }

  catalogs.onDidChange((path, folder) => {
    clearTimeout(timers.get(path));
    if (!folder) return replace(path, new Map());
    const afterFlush = (): unknown => timers.set(path, setTimeout(analyse, FLUSH_MS, folder));
    timers.set(path, setTimeout(afterFlush, DELAY_MS));
  });
}
