import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { messageOf } from '../../../server/src/protocol/failure';
import { currentCatalog } from '../catalogs/choose-catalog';
import { shortTime } from '../common/wording';
import type { OverviewReading, Overviews } from '../jobs/overviews';
import type { Services } from '../jobs/services';

const ICONS = { error: 'error', warning: 'warning', ok: 'pass', none: 'dashboard' };
/** The least time between two readings that only this item asks for. */
const PAUSE_MS = 5000;
/** No screen may be watching for other processes' runs, so a server is asked this often. */
const POLL_MS = 300_000;

/** Sums up the current catalog's Overview. It opens an embedded target once, and leaves the rest to that page. */
export function registerOverviewStatus({ server }: Services, overviews: Overviews): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('overview', vscode.StatusBarAlignment.Left);
  item.name = 'Tidemark Overview';
  const known = new Map<string, { asked: Promise<unknown>; reading?: OverviewReading; error?: string }>();
  const outdated = new Set<string>();
  let catalogs: CatalogSummary[] = [];
  let pause: NodeJS.Timeout | undefined;

  function render(): void {
    const catalog = currentCatalog(catalogs);
    if (!catalog || catalog.sources.length + catalog.replications.length + catalog.batches.length === 0)
      return item.hide();
    const { folder } = catalog;
    const { reading, error } = known.get(folder) ?? {};
    const isCurrent = !(reading?.isExclusive && outdated.has(folder));
    item.command = { title: 'Open Overview', command: 'tidemark.openOverview', arguments: [{ folder }] };
    item.text = error === undefined ? '$(dashboard) Overview' : '$(question) Data: unknown';
    item.tooltip = error ?? `Open the Overview of ${basename(folder)}.`;
    if (reading && isCurrent) {
      const { verdict, origin, readAt } = reading.overview;
      const age = reading.isExclusive ? ` at ${shortTime(readAt)}` : '';
      item.text = `$(${ICONS[verdict.tone]}) Data: ${verdict.text.toLowerCase().split(', ').slice(0, 2).join(', ')}${age}`;
      item.tooltip = `${basename(folder)}, as of ${shortTime(readAt)}. ${origin}. Click for the Overview.`;
    }
    item.show();
    const isDue = !known.has(folder) || (outdated.has(folder) && !reading?.isExclusive);
    if (isDue && !pause && vscode.workspace.isTrusted) read(folder);
  }

  function read(folder: string): void {
    pause = setTimeout(() => {
      pause = undefined;
      render();
    }, PAUSE_MS);
    void follow(folder);
  }

  /** Readings may end out of order. */
  async function follow(folder: string): Promise<void> {
    outdated.delete(folder);
    const asked = overviews.of(folder);
    known.set(folder, { ...known.get(folder), asked });
    const result = await asked.then(
      (reading) => ({ reading }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
    if (known.get(folder)?.asked !== asked) return;
    known.set(folder, { asked, ...result });
    render();
  }

  const poll = setInterval(() => {
    const folder = currentCatalog(catalogs)?.folder;
    if (folder === undefined || !vscode.window.state.focused || known.get(folder)?.reading?.isExclusive !== false)
      return;
    overviews.of(folder, { again: true }).catch(() => undefined);
  }, POLL_MS);

  return vscode.Disposable.from(
    item,
    { dispose: () => [poll, pause].forEach(clearTimeout) },
    overviews.onDidBeginReading((folder) => vscode.workspace.isTrusted && follow(folder)),
    overviews.onDidOutdate((folder) => {
      outdated.add(folder);
      render();
    }),
    vscode.window.onDidChangeActiveTextEditor(render),
    server.onDidChangeCatalogs(async () => {
      catalogs = await server.catalogs();
      render();
    }),
  );
}
