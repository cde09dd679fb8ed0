import { join } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogChange, FileEdits } from '../../../server/src/protocol/edits';
import { Failure } from '../../../server/src/protocol/failure';
import type { Services } from './services';

const ATTEMPTS = 3;

let queue: Promise<unknown> = Promise.resolve();

/** Makes the changes as one undoable edit, and saves. Calls wait their turn, so that none is planned on stale text. */
export function applyChanges(services: Services, folder: string, changes: CatalogChange[]): Promise<void> {
  const turn = queue.then(() => planAndApply(services, folder, changes));
  queue = turn.catch(() => undefined);
  return turn;
}

async function planAndApply({ server }: Services, folder: string, changes: CatalogChange[]): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const planned = await server.request('tidemark/planEdits', { folder, changes });
    if (planned.length === 0) return;
    const files = await Promise.all(
      planned.map(async (plan) => ({
        ...plan,
        document: await vscode.workspace.openTextDocument(join(folder, plan.file)),
      })),
    );
    if (!files.every(({ document, text }) => document.getText() === text)) continue;
    if (!(await vscode.workspace.applyEdit(workspaceEdit(files)))) continue;
    for (const { document, file } of files) {
      if (!(await document.save()) && document.isDirty) {
        throw new Failure(`${file} was changed but could not be saved. Save it in the editor.`);
      }
    }
    return;
  }
  throw new Failure('Nothing was changed: the catalog is read-only or is being edited. Try again.');
}

function workspaceEdit(files: (FileEdits & { document: vscode.TextDocument })[]): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  for (const { document, edits } of files) {
    for (const { range, newText } of edits) {
      const { start, end } = range;
      edit.replace(document.uri, new vscode.Range(start.line, start.character, end.line, end.character), newText);
    }
  }
  return edit;
}
