import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { openWorkbench } from '../../support/editor';
import type { Workbench } from '../../support/editor-workbench';
import { until } from '../../support/until';

describe('the installed extension', function () {
  this.timeout(400_000);
  let editor: Workbench;

  const drawn = (image: Locator) =>
    until('the image to be drawn', () => image.evaluate((it: HTMLImageElement) => it.naturalWidth > 0));

  before(async () => (editor = await openWorkbench()));
  after(() => editor?.close());

  it('has a page with its icon, and no image or link that leads nowhere', async () => {
    await editor.page.locator('.activitybar').getByRole('tab', { name: 'Extensions' }).click();
    await editor.page.locator('.extension-list-item').getByText('Tidemark', { exact: true }).first().click();
    await editor.webview.getByText('Tidemark: Create Sample').waitFor();
    await drawn(editor.page.locator('.extension-editor .header img'));
    assert.equal(await editor.webview.locator('img:not([src]), a:not([href])').count(), 0);
    await editor.screenshot('extension page');
    await editor.command('View: Close All Editors');
  });

  it('shows a screenshot in the walkthrough that the page names', async () => {
    // VS Code shows a step's page only where there is room for it.
    await editor.command('View: Toggle Primary Side Bar Visibility');
    await editor.command('Welcome: Open Walkthrough...');
    await editor.pick('Get Started with Tidemark');
    await editor.page.getByText('Load only what changed').click();
    await drawn(editor.webview.getByRole('img', { name: 'The Metadata Catalog grid' }));
    await editor.screenshot('walkthrough image');
  });
});
