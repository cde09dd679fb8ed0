import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { catalogWith, metadataWith } from '../../support/editor-files';
import { createFolder, diagnosed, uriOf } from './workspace';

describe('language features', () => {
  const execute = vscode.commands.executeCommand;
  let document: vscode.TextDocument;
  const at = (text: string) => document.positionAt(document.getText().indexOf(text) + 1);

  beforeEach(async () => {
    const folder = createFolder({
      'main.catalog.yaml': `${catalogWith('stauts is null and id > $first')}parameters: { first: 1 }\n`,
      'metadata/shop.json': metadataWith(['status']),
    });
    ({ document } = await vscode.window.showTextDocument(uriOf(folder)));
    await diagnosed(document.uri, ['unknown-field']);
  });
  afterEach(() => execute('workbench.action.revertAndCloseActiveEditor'));

  it('completes a field inside a filter', async () => {
    const list = await execute<vscode.CompletionList>(
      'vscode.executeCompletionItemProvider',
      document.uri,
      at('stauts'),
    );
    assert.ok(list.items.some(({ label }) => (typeof label === 'string' ? label : label.label) === 'status'));
  });

  it("shows a field's type on hover", async () => {
    const [hover] = await execute<vscode.Hover[]>('vscode.executeHoverProvider', document.uri, at('id >'));
    assert.match((hover?.contents[0] as vscode.MarkdownString).value, /integer/);
  });

  it('fixes a misspelt field with a quick fix', async () => {
    const range = new vscode.Range(at('stauts'), at('stauts'));
    const actions = await execute<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      document.uri,
      range,
      'quickfix',
      5,
    );
    const edit = actions.find(({ title }) => title.includes('status'))?.edit;
    assert.ok(edit && (await vscode.workspace.applyEdit(edit)));
    await diagnosed(document.uri, []);
  });

  it('renames a parameter where it is declared and used', async () => {
    const edit = await execute<vscode.WorkspaceEdit>(
      'vscode.executeDocumentRenameProvider',
      document.uri,
      at('first:'),
      'lowest',
    );
    await vscode.workspace.applyEdit(edit);
    assert.match(document.getText(), /id > \$lowest\nparameters: \{ lowest: 1 \}/);
  });

  it('offers a code lens that loads the object', async () => {
    const lenses = await execute<vscode.CodeLens[]>('vscode.executeCodeLensProvider', document.uri, 20);
    const loads = lenses.filter(({ command }) => command?.command === 'tidemark.load');
    assert.ok(loads.some(({ command }) => command?.arguments?.[0].object === 'shop.public.orders'));
  });
});
