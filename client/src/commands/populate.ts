import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import type { RunReport } from '../../../server/src/protocol/runs';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { withoutIcons } from '../common/wording';
import { answered } from '../common/ask';
import { announce } from './announce';
import {
  allowsForeignTables,
  askForParameters,
  confirmOverwrite,
  formOf,
  type WorkspaceId,
} from './populate-questions';
import type { Subject } from '../common/subject';

export interface WorkspaceItem extends vscode.QuickPickItem {
  workspace: string;
}

export async function populate(services: Services, subject: Pick<Subject, 'folder' | 'workspace'>): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const { folder } = scope;
  const workspace = subject.workspace ?? (await pickWorkspace(services, folder));
  const form = await formOf(services, { folder, workspace });
  const request = await askForParameters(form);
  await confirmOverwrite(services, form, scope);
  const run = (yes: boolean): Promise<RunReport> =>
    services.jobs.run(`Populating ${workspace}`, 'populate', { ...request, yes }, scope);
  const first = await run(false);
  const report = (await allowsForeignTables(first)) ? await run(true) : first;
  return announce(services, folder, report);
}

export async function createStructure(services: Services, { folder, workspace }: WorkspaceId): Promise<void> {
  const scope = await prepareScope(services, folder);
  const request = { workspace, structureOnly: true };
  await announce(
    services,
    folder,
    await services.jobs.run(`Creating tables of ${workspace}`, 'populate', request, scope),
  );
}

export async function countRows(services: Services, id: WorkspaceId): Promise<RunReport> {
  const scope = await prepareScope(services, id.folder);
  const request = await askForParameters(await formOf(services, id));
  return services.jobs.run('Counting rows', 'populate', { ...request, dryRun: true }, scope);
}

export function workspaceItems(names: string[]): WorkspaceItem[] {
  return names.map((workspace) => ({ label: withoutIcons(workspace), workspace }));
}

async function pickWorkspace({ server }: Services, folder: string): Promise<string> {
  const names = await server.request('tidemark/workspaceNames', { folder });
  if (names.length === 0) throw new Failure('The catalog has no workspace. Run "Tidemark: Populate Workspace".');
  const options = { placeHolder: 'Choose a workspace to populate' };
  return (await answered(vscode.window.showQuickPick(workspaceItems(names), options))).workspace;
}
