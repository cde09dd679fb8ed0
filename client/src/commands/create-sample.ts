import { join, resolve } from 'node:path';
import * as vscode from 'vscode';
import { requireTrust } from '../jobs/trust';
import { notify } from '../notify';
import type { Services } from '../services';
import { answered } from './answered';
import { askForSubfolder } from './ask-for-subfolder';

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
