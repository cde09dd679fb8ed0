import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import { LEVELS, type Level, type LevelReport } from '../../../server/src/protocol/levels';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered } from '../common/ask';
import { notify } from '../common/notify';
import { selectorsOf, type Subject } from '../common/subject';
import { counted, LEVEL_DESCRIPTIONS, withoutIcons } from '../common/wording';
import { levelConfirmation, levelError, levelSummary } from '../jobs/level-text';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { showLevelControl } from '../panels/level-control';

const WITH_REASON = 'Add a Reason...';

export async function changeLevel(services: Services, subject: Subject): Promise<void> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  if (catalog.levels.lockToManaged) {
    return notify('information', 'This catalog is locked to managed. Unlock it to use the other levels.', {
      'Open Level Control': () => showLevelControl(services, scope.folder),
    });
  }
  const selectors = subject.parts.length > 0 ? selectorsOf(subject, catalog) : await pickSelectors(services, catalog);
  if (selectors.length === 0) return;
  const request = { selectors, level: await pickLevel(selectors) };

  const preview = await services.jobs.run(
    'Checking the change of level',
    'level',
    { ...request, preview: true },
    scope,
  );
  if (preview.status === 'aborted') return;
  const refusal = levelError(preview);
  if (refusal !== undefined) throw new Failure(refusal);
  const reason = await confirm(preview, request.level);

  const report = await services.jobs.run('Changing the level', 'level', { ...request, yes: true, reason }, scope);
  const { severity, message } = levelSummary(report, request.level);
  services.output.appendLine(`${message}\n`);
  notify(severity, message, { 'Show Output': () => services.output.show(true) });
}

async function pickSelectors({ server }: Services, { folder, sources }: CatalogSummary): Promise<string[]> {
  const lists = sources.map(async ({ name: source, selector }) => {
    const objects = (await server.request('tidemark/objects', { folder, source })).filter(({ enabled }) => enabled);
    return [
      { label: withoutIcons(source), description: 'the whole source', selector },
      ...objects.map(({ label, level, name }) => ({
        label: withoutIcons(label),
        description: withoutIcons(`${source} · ${level}`),
        selector: name,
      })),
    ];
  });
  const items = (await Promise.all(lists)).flat();
  if (items.length === 0) throw new Failure('The catalog has no source. Run "Tidemark: Add Source".');
  const picked = await answered(
    vscode.window.showQuickPick(items, {
      title: 'Change Level',
      placeHolder: 'Tick sources or objects',
      matchOnDescription: true,
      canPickMany: true,
    }),
  );
  return picked.map(({ selector }) => selector);
}

async function pickLevel(selectors: string[]): Promise<Level> {
  const items = [...LEVELS].reverse().map((label) => ({ label, description: LEVEL_DESCRIPTIONS[label] }));
  const title = `Level of ${selectors.length === 1 ? selectors[0] : counted(selectors.length, 'item')}`;
  return (await answered(vscode.window.showQuickPick(items, { title }))).label;
}

/** Answers with the reason, if the user gives one. */
async function confirm(preview: LevelReport, level: Level): Promise<string | undefined> {
  const { question, detail, action } = levelConfirmation(preview, level);
  const choice = vscode.window.showWarningMessage(question, { modal: true, detail }, action, WITH_REASON);
  if ((await answered(choice)) === action) return undefined;
  const prompt = 'The reason, for the audit log. Enter makes the change.';
  return (
    (await answered(vscode.window.showInputBox({ title: question, prompt, ignoreFocusOut: true }))).trim() || undefined
  );
}
