import * as vscode from 'vscode';
import { applyChanges } from '../catalogs/apply-changes';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { ask, nameQuestion } from '../connections/ask';
import { showPopulateForm } from '../panels/populate-workspace';
import type { Services } from '../services';
import { answered } from './answered';
import { workspaceItems, type WorkspaceItem } from './populate';
import type { Subject } from './subject';

export async function populateWorkspace(services: Services, subject: Subject): Promise<void> {
  const { folder } = await chooseCatalog(services.server, subject.folder);
  showPopulateForm(services, { folder, workspace: subject.workspace ?? (await pickOrCreate(services, folder)) });
}

async function pickOrCreate(services: Services, folder: string): Promise<string> {
  const names = await services.server.request('tidemark/workspaceNames', { folder });
  if (names.length > 0) {
    const create: Partial<WorkspaceItem> & vscode.QuickPickItem = { label: '$(add) New Workspace...' };
    const { workspace } = await answered(
      vscode.window.showQuickPick([...workspaceItems(names), create], { placeHolder: 'Choose a workspace' }),
    );
    if (workspace !== undefined) return workspace;
  }
  const name = await ask('New Workspace', nameQuestion('A short code for the sandbox, such as qa.', names));
  await applyChanges(services, folder, [
    { kind: 'key', path: ['workspaces', name], value: { writeMode: 'overwrite' } },
  ]);
  return name;
}
