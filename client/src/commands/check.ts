import * as vscode from 'vscode';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { counted } from '../common/wording';
import type { Subject } from '../common/subject';

/** Asks the language server and starts no job, so it also works in Restricted Mode and on unsaved text. */
export async function check({ server }: Services, subject: Subject): Promise<void> {
  const { errors, warnings, sources } = await chooseCatalog(server, subject.folder);
  const unchecked = sources.filter(({ objects }) => !objects).map(({ name }) => name);
  const caveat = unchecked.length > 0 ? ` Extract metadata to have names checked in ${unchecked.join(', ')}.` : '';
  if (errors + warnings === 0) return notify('information', `The catalog has no problems.${caveat}`);
  await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
  const found = `${counted(errors, 'error')} and ${counted(warnings, 'warning')}`;
  notify(errors > 0 ? 'error' : 'warning', `The catalog has ${found}.${caveat}`);
}
