import { join, resolve } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { answered, askForSubfolder } from '../common/ask';
import { notify } from '../common/notify';
import { requireTrust } from '../engine/trust';
import type { Services } from '../jobs/services';

export async function newCatalog(services: Services): Promise<void> {
  requireTrust();
  const root = await chooseWorkspaceFolder();
  const folder = await askForSubfolder(root, { title: 'New Catalog', purpose: 'the catalog', value: 'catalog' });
  await createCatalog(services, folder);
  notify('information', `Created a catalog in ${vscode.workspace.asRelativePath(folder)}.`, {
    'Add Connection': () => vscode.commands.executeCommand('tidemark.addConnection', { folder }),
  });
}

/** Also opens its file, so that the language server knows of it without waiting for a file watcher. */
export async function createCatalog({ jobs }: Services, folder: string): Promise<void> {
  const { files } = await jobs.run('Creating the catalog', 'init', { sample: false }, { folder });
  const file = resolve(folder, files.find((name) => name.endsWith('.catalog.yaml')) ?? '');
  await vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
}

export async function chooseWorkspaceFolder(): Promise<string> {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) throw new Failure('A catalog lives in a folder. Open one with "File: Open Folder", then try again.');
  return (second ? await answered(vscode.window.showWorkspaceFolderPick()) : first).uri.fsPath;
}

const SAMPLE_FOLDER = 'tidemark-sample';

export async function createSample({ jobs }: Services): Promise<void> {
  requireTrust();
  const folder = await askForFolder();
  const { files } = await jobs.run('Creating the sample', 'init', { sample: true }, { folder });

  if (!vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder))) {
    await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder));
    return;
  }
  const catalogFile = vscode.Uri.file(resolve(folder, files.find((file) => file.endsWith('.catalog.yaml')) ?? ''));
  await vscode.window.showTextDocument(catalogFile, { preview: false });
  notify('information', `The sample is ready in ${vscode.workspace.asRelativePath(folder)}.`, {
    Load: () => vscode.commands.executeCommand('tidemark.load', catalogFile),
  });
}

async function askForFolder(): Promise<string> {
  const root = vscode.workspace.workspaceFolders?.[0];
  if (!root) {
    const [parent] = await answered(
      vscode.window.showOpenDialog({ canSelectFiles: false, canSelectFolders: true, openLabel: 'Create Sample Here' }),
    );
    if (!parent) throw new vscode.CancellationError();
    return join(parent.fsPath, SAMPLE_FOLDER);
  }
  const purpose = 'the sample shop and its catalog';
  return askForSubfolder(root.uri.fsPath, { title: 'Create Sample', purpose, value: SAMPLE_FOLDER });
}
