import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { metadataWith } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { until } from '../../support/until';

const CATALOG = `connections:
  shop: embedded:shop
sources:
  shop:
    objects:
      public.orders:
        mergeStrategy: full # for now
`;

describe('the Catalog tree', function () {
  this.timeout(400_000);
  let editor: Workbench;
  const switchedOff = (count: number) =>
    until(`${count} fields to be off`, () => editor.catalog.split('false').length === count + 1);

  before(async () => {
    editor = await openWorkbench({ 'main.catalog.yaml': CATALOG, 'metadata/shop.json': metadataWith(['card', 'pin']) });
    await editor.showTidemark();
  });
  after(() => editor?.close());

  it('reveals an object in its file', async () => {
    await editor.treeMenu('public.orders', 'Reveal in File');
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 6, Col 7' }).waitFor();
  });

  it('disables and enables all that is selected', async () => {
    await editor.expand('public.orders');
    await editor.treeItem('card').click();
    await editor.treeItem('pin').click({ modifiers: ['Control'] });
    await editor.treeMenu('pin', 'Disable');
    await switchedOff(2);
    await editor.treeItem('card').filter({ hasText: 'disabled' }).waitFor();
    await editor.treeMenu('pin', 'Enable');
    await switchedOff(0);
    assert.match(editor.catalog, /# for now/);
  });

  it('has a walkthrough', async () => {
    await editor.command('Welcome: Open Walkthrough...');
    await editor.pick('Get Started with Tidemark');
    await editor.page.getByText('Connect to a database').first().click();
    await editor.page.getByText('Tidemark tests the connection').waitFor();
    // VS Code shows a step's page only where there is room for it.
    await editor.command('View: Toggle Primary Side Bar Visibility');
    await editor.webview.getByText('*.catalog.yaml').waitFor();
    await editor.screenshot('walkthrough');
  });
});
