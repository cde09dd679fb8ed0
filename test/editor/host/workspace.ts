import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { writeFiles, type Files } from '../../support/editor-files';
import { until } from '../../support/until';

export function workspaceFolder(): string {
  const folder = vscode.workspace.workspaceFolders?.[0];
  assert.ok(folder, 'The launcher opens a folder.');
  return folder.uri.fsPath;
}

/** A new folder in the workspace, written behind the editor's back. */
export function createFolder(files: Files, parent = workspaceFolder()): string {
  const folder = mkdtempSync(join(parent, 'catalog-'));
  writeFiles(folder, files);
  return folder;
}

export function uriOf(folder: string, name = 'main.catalog.yaml'): vscode.Uri {
  return vscode.Uri.file(join(folder, name));
}

/** Shows a file and changes the first occurrence of a text in it, without saving. */
export async function edit(uri: vscode.Uri, from: string, to: string): Promise<vscode.TextDocument> {
  const editor = await vscode.window.showTextDocument(uri);
  const { document } = editor;
  const start = document.getText().indexOf(from);
  const range = new vscode.Range(document.positionAt(start), document.positionAt(start + from.length));
  assert.ok(start >= 0 && (await editor.edit((builder) => builder.replace(range, to))));
  return document;
}

/** Waits until a file's diagnostics have exactly these codes. */
export async function diagnosed(uri: vscode.Uri, codes: string[]): Promise<vscode.Diagnostic[]> {
  const current = () => vscode.languages.getDiagnostics(uri).map(({ code }) => code);
  await until('the diagnostics', () => isDeepStrictEqual(current(), codes)).catch(() =>
    assert.deepEqual(current(), codes),
  );
  return vscode.languages.getDiagnostics(uri);
}
