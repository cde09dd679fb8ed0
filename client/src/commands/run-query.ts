import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { prepareScope } from '../jobs/prepare-scope';
import { queryLines, SHOWN_ROWS } from '../jobs/query-text';
import { requireTrust } from '../engine/trust';
import type { Services } from '../jobs/services';
import { withoutIcons } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

export async function runQuery(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const catalog = await chooseCatalog(services.server, subject.folder);
  const title = `Run Query in environment ${services.environments.chosen(catalog.folder) ?? DEFAULT_ENVIRONMENT}`;
  const selected = selectedSql();
  const connection = await pickConnection(catalog, title, selected === undefined ? 'a query' : 'the selected SQL');
  const prompt = 'SQL. A server is only read; an embedded database can also be changed.';
  const sql =
    selected ?? (await answered(vscode.window.showInputBox({ title: `${title}: SQL`, prompt, ignoreFocusOut: true })));
  if (sql.trim() === '') return;
  const scope = await prepareScope(services, catalog.folder);
  const request = { connection, sql, limit: SHOWN_ROWS };
  const report = await services.jobs.run('Running the query', 'query', request, scope);
  services.output.appendLine(`${queryLines(report).join('\n')}\n`);
  services.output.show(true);
}

function selectedSql(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  return (editor?.document.languageId === 'sql' && editor.document.getText(editor.selection)) || undefined;
}

/** Undefined is the target. */
async function pickConnection(
  { connections, target }: CatalogSummary,
  title: string,
  what: string,
): Promise<string | undefined> {
  const items = [
    { label: withoutIcons(target ?? 'Embedded database'), description: 'the target', name: undefined },
    ...connections.filter((name) => name !== target).map((name) => ({ label: withoutIcons(name), name })),
  ];
  return (await answered(vscode.window.showQuickPick(items, { title, placeHolder: `Choose where to run ${what}` })))
    .name;
}
