import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import { answered } from '../common/ask';
import { withoutIcons } from '../common/wording';
import type { LanguageServer } from './language-server';

/** The catalog that needs no asking: the one beside the file being edited, or the only one. */
export function currentCatalog(catalogs: CatalogSummary[]): CatalogSummary | undefined {
  if (catalogs.length === 1) return catalogs[0];
  const file = vscode.window.activeTextEditor?.document.uri.fsPath;
  return file === undefined ? undefined : catalogs.find(({ folder }) => folder === dirname(file));
}

/** The catalog that a command is about: the one in `folder`, else the current one, else the user's pick. */
export async function chooseCatalog(server: LanguageServer, folder?: string): Promise<CatalogSummary> {
  const catalogs = (await server.catalogs()).filter((catalog) => folder === undefined || catalog.folder === folder);
  if (catalogs.length === 0) {
    throw new Failure(
      `There is no *.catalog.yaml file in ${folder ?? 'this window'}. Run "Tidemark: Add Connection" or "Tidemark: Create Sample".`,
    );
  }
  return currentCatalog(catalogs) ?? pickCatalog(catalogs);
}

async function pickCatalog(catalogs: CatalogSummary[]): Promise<CatalogSummary> {
  const items = catalogs.map((catalog) => ({
    label: withoutIcons(basename(catalog.folder)),
    description: withoutIcons(vscode.workspace.asRelativePath(catalog.folder)),
    catalog,
  }));
  const picked = await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a catalog' }));
  return picked.catalog;
}
