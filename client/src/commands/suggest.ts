import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Suggestion } from '../../../server/src/protocol/advice';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered } from '../common/ask';
import { notify } from '../common/notify';
import { selectorsOf, type Subject } from '../common/subject';
import { counted, withoutIcons } from '../common/wording';
import { applyChanges } from '../jobs/apply-changes';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { readerOf, showTable } from '../panels/table';

/** Shows the advice with its reasons, and applies the part of it that the user picks. */
export async function suggestStrategies(services: Services, subject: Subject): Promise<void> {
  const scope = await prepareScope(services, subject.folder);
  const selectors = selectorsOf(subject, await chooseCatalog(services.server, scope.folder));
  const { objects, errors } = await services.jobs.run('Looking at the source', 'suggest', { selectors }, scope);
  const problems = errors.map(({ source, message }) => `${source}: ${message}`).join(' ');
  if (objects.length === 0) throw new Failure(problems || 'There is no object to advise on.');
  if (problems) notify('error', problems);
  const rows = objects.map((it) => [
    it.name,
    it.mergeStrategy,
    it.loadStrategy,
    it.key.join(', '),
    it.watermark ?? '',
    it.changes.length > 0 ? 'change' : 'keep',
    reasonsOf(it),
  ]);
  const due = objects.filter(({ changes }) => changes.length > 0);
  const origin = `${counted(due.length, 'change')} advised for ${counted(objects.length, 'object')}`;
  const headings = ['Object', 'Merge strategy', 'Load strategy', 'Key', 'Watermark', 'Advice', 'Reasons'];
  showTable(`Advice: ${basename(scope.folder)}`, ['advice', scope.folder], readerOf(origin, headings, rows));
  if (due.length === 0) return;
  const items = due.map((suggestion) => ({
    label: withoutIcons(suggestion.name),
    description: withoutIcons(settingsOf(suggestion)),
    detail: withoutIcons(reasonsOf(suggestion)),
    picked: true,
    suggestion,
  }));
  const options = {
    title: 'Apply the advice',
    placeHolder: 'Choose the objects to change',
    canPickMany: true,
    ignoreFocusOut: true,
  } as const;
  const chosen = await answered(vscode.window.showQuickPick(items, options));
  await applyChanges(
    services,
    scope.folder,
    chosen.flatMap(({ suggestion }) => suggestion.changes),
  );
  if (chosen.length > 0) notify('information', `Changed the settings of ${counted(chosen.length, 'object')}.`);
}

function settingsOf({ mergeStrategy, key, watermark }: Suggestion): string {
  return [mergeStrategy, key.length > 0 && `key ${key.join(', ')}`, watermark && `watermark ${watermark}`]
    .filter(Boolean)
    .join(' · ');
}

function reasonsOf({ error, reasons, warnings }: Suggestion): string {
  return error ?? [...warnings, ...reasons].join(' ');
}
