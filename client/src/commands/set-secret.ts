import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

export async function setSecret({ server, environments, secrets }: Services, subject: Subject): Promise<void> {
  const { folder, variables } = await chooseCatalog(server, subject.folder);
  if (variables.length === 0) {
    throw new Failure('This catalog uses no variable. Write ${NAME} where a password goes, then set its secret.');
  }
  const owner = { folder, environment: environments.chosen(folder) };
  const where = `in environment ${owner.environment ?? DEFAULT_ENVIRONMENT}`;
  const name = await answered(vscode.window.showQuickPick(variables, { title: `Set a secret ${where}` }));
  const value = await answered(
    vscode.window.showInputBox({
      title: `${name} ${where}`,
      prompt: 'Used when neither the process environment nor a .env file sets it. Leave empty to remove it.',
      password: true,
      ignoreFocusOut: true,
    }),
  );
  await (value === '' ? secrets.remove(owner, name) : secrets.set(owner, name, value));
  notify('information', `${value === '' ? 'Removed' : 'Stored'} the secret ${name} ${where}.`);
}
