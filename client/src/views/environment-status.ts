import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { currentCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import type { Services } from '../jobs/services';
import { withoutIcons } from '../common/wording';

/** Shows the environment that the current catalog's next run will use; a click picks another. */
export function registerEnvironmentStatus({ server, environments }: Services): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('environment', vscode.StatusBarAlignment.Left);
  item.name = 'Tidemark Environment';
  item.command = 'tidemark.selectEnvironment';
  let catalogs: CatalogSummary[] = [];

  function render(): void {
    const catalog = currentCatalog(catalogs);
    if (!catalog) return item.hide();
    item.text = `$(database) Tidemark: ${withoutIcons(environments.chosen(catalog.folder) ?? DEFAULT_ENVIRONMENT)}`;
    item.tooltip = `The environment that ${basename(catalog.folder)} runs in. Click to change it.`;
    item.show();
  }

  return vscode.Disposable.from(
    item,
    environments.onDidChange(render),
    vscode.window.onDidChangeActiveTextEditor(render),
    server.onDidChangeCatalogs(async () => {
      catalogs = await server.catalogs();
      render();
    }),
  );
}
