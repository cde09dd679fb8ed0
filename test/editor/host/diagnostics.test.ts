import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { catalogWith, metadataWith, writeFiles } from '../../support/editor-files';
import { createFolder, diagnosed, edit, uriOf, workspaceFolder } from './workspace';

const shop = (where: string) => ({
  'main.catalog.yaml': catalogWith(where),
  'metadata/shop.json': metadataWith(['status', 'größe']),
});

describe('live diagnostics', () => {
  before(() => vscode.extensions.getExtension('tidemark.tidemark')?.activate());
  afterEach(() => vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor'));

  it('claims catalog files, and leaves other YAML alone', async () => {
    const names = ['a.catalog.yaml', 'b.catalog.yml', 'c.yaml'];
    const folder = createFolder(Object.fromEntries(names.map((name) => [name, ''])));
    const documents = await Promise.all(names.map((name) => vscode.workspace.openTextDocument(uriOf(folder, name))));
    assert.deepEqual(
      documents.map(({ languageId }) => languageId),
      ['tidemark-catalog', 'tidemark-catalog', 'yaml'],
    );
  });

  it('marks exactly the misspelt field, in a file that is not open, with a BOM, CRLF and non-ASCII text', async () => {
    const files = shop("größe = '😀' and stauts = 'paid'");
    files['main.catalog.yaml'] = `\uFEFF${files['main.catalog.yaml'].replaceAll('\n', '\r\n')}`;
    const uri = uriOf(createFolder(files));
    const [diagnostic] = await diagnosed(uri, ['unknown-field']);
    assert.equal((await vscode.workspace.openTextDocument(uri)).getText(diagnostic?.range), 'stauts');
    assert.equal(diagnostic?.severity, vscode.DiagnosticSeverity.Error);
  });

  it('follows unsaved text, and the disk again once that is discarded', async () => {
    const uri = uriOf(createFolder(shop("stauts = 'paid'")));
    await diagnosed(uri, ['unknown-field']);
    await edit(uri, 'stauts', 'status');
    await diagnosed(uri, []);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    await diagnosed(uri, ['unknown-field']);
  });

  it('follows the metadata on disk', async () => {
    const folder = createFolder(shop("tier = 'gold'"));
    await diagnosed(uriOf(folder), ['unknown-field']);
    writeFiles(folder, { 'metadata/shop.json': metadataWith(['tier']) });
    await diagnosed(uriOf(folder), []);
  });

  it('marks a damaged metadata file until it is fixed', async () => {
    const folder = createFolder({ ...shop('id > 0'), 'metadata/shop.json': '{}' });
    await diagnosed(uriOf(folder, 'metadata/shop.json'), ['invalid-metadata']);
    writeFiles(folder, shop('id > 0'));
    await diagnosed(uriOf(folder, 'metadata/shop.json'), []);
  });

  it('follows the other files of the catalog as they come and go', async () => {
    const folder = createFolder(shop('id > $first'));
    await diagnosed(uriOf(folder), ['missing-parameter']);
    writeFiles(folder, { 'more.catalog.yml': 'parameters: { first: 1 }\n' });
    await diagnosed(uriOf(folder), []);
    rmSync(uriOf(folder, 'more.catalog.yml').fsPath);
    await diagnosed(uriOf(folder), ['missing-parameter']);
  });

  it('keeps catalogs apart, and forgets one whose folder is deleted', async () => {
    const [first, second] = [createFolder(shop('a = 1')), createFolder(shop('b = 1 and c = 1'))];
    await diagnosed(uriOf(first), ['unknown-field']);
    await diagnosed(uriOf(second), ['unknown-field', 'unknown-field']);
    rmSync(second, { recursive: true });
    await diagnosed(uriOf(second), []);
    await diagnosed(uriOf(first), ['unknown-field']);
  });

  it('checks a catalog outside the workspace while it is open', async () => {
    const uri = uriOf(createFolder(shop('a = 1'), dirname(workspaceFolder())));
    await vscode.window.showTextDocument(uri);
    await diagnosed(uri, ['unknown-field']);
    writeFiles(dirname(uri.fsPath), { 'metadata/shop.json': metadataWith(['a']) });
    await diagnosed(uri, []);
    await edit(uri, 'a = 1', 'b = 1');
    await diagnosed(uri, ['unknown-field']);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    await diagnosed(uri, []);
  });
});
