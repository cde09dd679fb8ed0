import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { until } from '../../support/until';

const MARKUP = '<img src=x onerror=alert(1)>';
const FILE = 'main.catalog.yaml';
const CATALOG = `# What the reports need.
connections:
  shop: embedded:shop
sources:
  shop:
    objects:
      "*": {} # everything, to begin with
      public.customers:
        where: country <> 'XX' # test accounts
      public.payments:
        mergeStrategy: incremental
        watermark: updated_at
`;
const TABLES = ['audit_log', 'carts', 'customers', 'order_lines', 'orders', 'payments', 'products', 'sessions'];

function metadata(tables: string[]) {
  const types = {
    id: 'integer',
    status: 'text',
    country: 'text',
    card_number: 'text',
    updated_at: 'timestamp with time zone',
  };
  const fields = Object.entries(types).map(([name, type]) => ({ name, type, targetType: type, nullable: false }));
  const objects = tables.map((name, index) => {
    const estimatedRows = 1370 * (((index * 5) % 7) + 1) ** 3;
    return { schema: 'public', name, kind: 'table', estimatedRows, primaryKey: ['id'], fields };
  });
  return JSON.stringify({ version: 1, kind: 'embedded', objects });
}

describe('the Metadata Catalog grid', function () {
  this.timeout(400_000);
  let editor: Workbench;

  const cell = (table: string, column: string) =>
    editor.webview.locator(`[row-id="shop.public.${table}"] [col-id="${column}"]`);
  const status = (text: string) => editor.webview.getByRole('status').filter({ hasText: text }).waitFor();

  before(async () => {
    editor = await openWorkbench({ [FILE]: CATALOG, 'metadata/shop.json': metadata([...TABLES, MARKUP]) });
    await editor.statusItem('default').waitFor();
    await editor.command('Tidemark: Open Metadata Catalog');
    await status('9 of 9 enabled');
    await editor.command('View: Toggle Primary Side Bar Visibility');
  });
  after(() => editor?.close());

  it('shows a name that looks like markup as text, and finds it', async () => {
    await editor.webview.getByText(`public.${MARKUP}`).waitFor();
    assert.equal(await editor.webview.locator('img').count(), 0);
    await editor.webview.getByPlaceholder('Search objects').last().fill('onerror');
    await status('1 found');
    await editor.webview.getByPlaceholder('Search objects').last().fill('');
  });

  it('follows the metadata on disk', async () => {
    writeFiles(editor.folder, { 'metadata/shop.json': metadata([...TABLES, 'shipments']) });
    await cell('shipments', 'label').waitFor();
    assert.equal(await editor.webview.getByText(MARKUP).count(), 0);
  });

  it('disables three objects at once', async () => {
    for (const table of ['audit_log', 'carts', 'sessions'])
      await cell(table, 'label').click({ modifiers: ['Control'] });
    await editor.press('Disable');
    await status('6 of 9 enabled');
    await editor.saved(/(enabled: false[^]*){3}/);
  });

  it('picks a strategy, shows what it lacks, and picks a watermark', async () => {
    await cell('orders', 'mergeStrategy').click();
    await editor.pick('incremental');
    await cell('orders', 'problems').filter({ hasText: 'watermark' }).waitFor();
    await cell('orders', 'watermark').click();
    await editor.pick('updated_at');
    await editor.saved(/orders:\s+mergeStrategy: incremental\s+watermark: updated_at/);
  });

  it('switches a field off, and has kept every comment', async () => {
    await cell('orders', 'fields').click();
    await editor.webview.getByRole('switch', { name: 'card_number' }).click();
    await cell('orders', 'fields').filter({ hasText: '4 of 5' }).waitFor();
    await editor.saved(/card_number/);
    assert.deepEqual(editor.catalog.match(/#.*/g), CATALOG.match(/#.*/g));
    await editor.screenshotThemes('metadata catalog');
  });

  it('undoes each change with Ctrl+Z in the grid', async () => {
    await cell('orders', 'label').click();
    for (let step = 0; step < 4; step++) await editor.page.keyboard.press('Control+z');
    await status('9 of 9 enabled');
    await until('the first text', () => editor.catalog === CATALOG);
  });

  it('picks a key of two fields', async () => {
    await cell('orders', 'candidateKey').click();
    await editor.pick('country');
    await editor.answer('Candidate key of public.orders');
    await editor.saved(/candidateKey: \[id, country\]/);
  });

  it("sets a connector's option", async () => {
    await cell('orders', 'options').click();
    await editor.webview.locator('vscode-single-select').click();
    await editor.webview.getByRole('option').last().click();
    await editor.saved(/options:\s+rowSecurity: \w+/);
    await cell('orders', 'options').filter({ hasText: 'rowSecurity' }).waitFor();
  });

  it('offers more columns and strategies under Advanced Options', async () => {
    assert.equal(await cell('orders', 'loadGroup').count(), 0);
    writeFiles(editor.folder, { '.vscode/settings.json': '{ "tidemark.advancedOptions": true }' });
    await cell('orders', 'loadGroup').dblclick();
    await editor.page.keyboard.type('sales\n');
    await editor.saved(/loadGroup: sales/);
    await cell('orders', 'mergeStrategy').click();
    await editor.pick('append');
    await editor.saved(/mergeStrategy: append/);
    await editor.screenshot('advanced options');
  });

  it('follows typing in the file, and says when it cannot be read', async () => {
    await editor.openFile(FILE);
    await editor.replace({ line: 7, column: 13 }, 0, 'enabled: false,,');
    await editor.command('Tidemark: Open Metadata Catalog');
    await editor.press('Open File');
    await editor.line('enabled').waitFor();
    await editor.replace({ line: 7, column: 27 }, 2, ' ');
    await editor.command('Tidemark: Open Metadata Catalog');
    await cell('orders', 'enabled').getByRole('switch', { checked: false }).waitFor();
    await status('3 selected');
  });
});

describe('the Data grid', function () {
  this.timeout(400_000);
  let editor: Workbench;

  before(async () => (editor = await openWorkbench()));
  after(() => editor?.close());

  it("shows a source's rows and names the environment", async () => {
    await editor.command('Tidemark: Create Sample');
    await editor.answer('Create Sample');
    await editor.takeNotification('The sample is ready');
    await editor.command('Tidemark: Preview Source Data');
    await editor.pick('public.customers');
    await editor.webview.getByText('shop.public.customers in the source, environment default').waitFor();
    assert.equal(await editor.webview.locator('[row-index="0"] [col-id="0"]').innerText(), '1');
    await editor.screenshot('data grid');
  });
});
