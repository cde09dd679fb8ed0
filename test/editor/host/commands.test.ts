import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { RunReport } from '../../../server/src/protocol/runs';
import { catalogWith } from '../../support/editor-files';
import { createFolder, edit, uriOf } from './workspace';

describe('commands', () => {
  const extension = vscode.extensions.getExtension('tidemark.tidemark');
  before(() => extension?.activate());
  afterEach(() => vscode.commands.executeCommand('workbench.action.closeAllEditors'));

  it('registers exactly those that the manifest offers', async () => {
    const offered = extension?.packageJSON.contributes.commands.map(({ command }: { command: string }) => command);
    // VS Code adds `tidemark.<view>.<action>` commands of its own.
    const registered = (await vscode.commands.getCommands()).filter((id) => /^tidemark\.\w+$/.test(id));
    assert.deepEqual(registered.sort(), offered.sort());
  });

  it('saves what was typed before the engine reads it', async () => {
    const folder = createFolder({ 'main.catalog.yaml': catalogWith('id > 0', '${NEVER_SET}') });
    const document = await edit(uriOf(folder), '${NEVER_SET}', 'embedded:typed');
    const report = await vscode.commands.executeCommand<RunReport>('tidemark.extractMetadata', document.uri);
    assert.equal(document.isDirty, false);
    assert.match(report.objects[0]?.error ?? '', /"typed" does not exist/);
  });
});
