import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogChange } from '../../../server/src/protocol/edits';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { writeDraft, type Draft } from './review-changes';
import type { Services } from './services';

interface FileChange {
  uri: vscode.Uri;
  before: string;
  after: string;
}

const STEPS_KEPT = 100;

/** Undo and redo for a panel. VS Code's own Undo reaches a file only while its text editor has the focus. */
export class ChangeHistory {
  private readonly steps: Record<'undo' | 'redo', FileChange[][]> = { undo: [], redo: [] };
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: Services,
    private readonly folder: string,
  ) {}

  apply(changes: CatalogChange[], secrets?: Draft['secrets']): Promise<void> {
    return this.inTurn(async () => {
      const { files } = await chooseCatalog(this.services.server, this.folder);
      const uris = files.map((file) => vscode.Uri.file(join(this.folder, file)));
      const texts = await Promise.all(uris.map(async (uri) => ({ uri, before: await textOf(uri) })));
      await writeDraft(this.services, { folder: this.folder, changes, secrets });
      const results = await Promise.all(texts.map(async (text) => ({ ...text, after: await textOf(text.uri) })));
      const step = results.filter(({ before, after }) => before !== after);
      if (step.length === 0) return;
      this.steps.undo = [...this.steps.undo, step].slice(-STEPS_KEPT);
      this.steps.redo = [];
    });
  }

  go(direction: 'undo' | 'redo'): Promise<void> {
    return this.inTurn(async () => {
      const step = this.steps[direction].at(-1);
      if (!step) return;
      const documents = await revert(step);
      this.steps[direction].pop();
      const inverse = step.map(({ uri, before, after }) => ({ uri, before: after, after: before }));
      this.steps[direction === 'undo' ? 'redo' : 'undo'].push(inverse);
      for (const document of documents) {
        if (!(await document.save()) && document.isDirty) {
          throw new Failure(`${basename(document.fileName)} was changed but could not be saved. Open it and save it.`);
        }
      }
    });
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.last.then(work, work);
    this.last = done;
    return done;
  }
}

async function textOf(uri: vscode.Uri): Promise<string> {
  return (await vscode.workspace.openTextDocument(uri)).getText();
}

async function revert(step: FileChange[]): Promise<vscode.TextDocument[]> {
  const edit = new vscode.WorkspaceEdit();
  const documents: vscode.TextDocument[] = [];
  for (const { uri, before, after } of step) {
    const document = await vscode.workspace.openTextDocument(uri);
    if (document.getText() !== after) {
      throw new Failure(`${basename(uri.fsPath)} has been edited since that change. Use Undo in its text editor.`);
    }
    // VS Code narrows a replacement down to what differs, so cursors and folds stay where they are.
    edit.replace(uri, new vscode.Range(document.positionAt(0), document.positionAt(after.length)), before);
    documents.push(document);
  }
  if (!(await vscode.workspace.applyEdit(edit))) throw new Failure('The catalog could not be edited. Try again.');
  return documents;
}
