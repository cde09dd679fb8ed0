import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { requireTrust } from '../jobs/trust';
import { notify } from '../notify';
import type { Services } from '../services';
import { answered } from './answered';
import { askForSubfolder } from './ask-for-subfolder';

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
