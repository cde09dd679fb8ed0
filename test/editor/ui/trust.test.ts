import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { openWorkbench } from '../../support/editor';
import { catalogWith, metadataWith } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';

describe('an untrusted workspace', function () {
  this.timeout(400_000);
  let editor: Workbench;

  before(async () => {
    const files = {
      'main.catalog.yaml': catalogWith('stauts is null'),
      'metadata/shop.json': metadataWith(['status']),
    };
    editor = await openWorkbench(files, { untrusted: true });
  });
  after(() => editor?.close());

  it('is checked as any other', async () => {
    await editor.openFile('main.catalog.yaml');
    await editor.squiggles.waitFor();
  });

  it('opens no database', async () => {
    await editor.showTidemark();
    await editor.page.getByText('nothing connects in Restricted Mode').waitFor();
    for (const command of [
      'Load',
      'Extract Metadata',
      'Create Sample',
      'Add Connection...',
      'Run Query...',
      'Verify',
      'Show Rejects',
      'Purge Disabled Fields...',
      'Change Level...',
      'Open Level Control',
      'Show Profile',
      'Preview Sample',
      'Publish...',
      'Merge',
      'Dry Run Merge',
      'Start Controller',
      'Add Replication...',
      'Add Staging Tables...',
      'Populate',
      'Run Batch',
      'Test Notifications',
      'Open Overview',
      'Open Monitor',
      'Abort Run...',
      'Restart Batch...',
    ]) {
      await editor.command(`Tidemark: ${command}`);
      await editor.takeNotification('connects to no database in Restricted Mode');
    }
    assert.deepEqual(readdirSync(editor.folder).sort(), ['main.catalog.yaml', 'metadata']);
  });
});
