import assert from 'node:assert/strict';
import { join } from 'node:path';
import { startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import { readText, writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';
import { closeReceivers, startWebhook } from '../../support/receivers';

const sample = (name: string) => readText(join(__dirname, '../../../samples/shop'), name);

const OPERATIONS = `connections:
  lake: \${LAKE}
target: lake
notifications:
  pager: { webhook: '\${HOOK}', on: [stale] }
sources:
  shop:
    objects:
      public.stock:
        freshness: 1s
      public.products:
        checks: [{ minRows: 5000, severity: warning }]
      spending:
        sql: select c.id, c.name as customer, count(*) as orders from customers c join orders o on o.customer_id = c.id group by 1, 2
batches:
  exports:
    schedule: 30 6 * * *
    steps:
      - { publish: shop.customers, to: out/customers.csv }
`;

describe('the Overview and Lineage', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let shop: Database;
  let lake: Database;
  let hook: Awaited<ReturnType<typeof startWebhook>>;

  const cli = (...args: string[]) => startCli(editor.folder, args).done;
  const row = (name: string) => editor.webview.locator('.ag-row', { hasText: name });
  const node = (label: string) => editor.webview.locator('.node', { hasText: label });
  const card = (name: string) => editor.webview.getByRole('region', { name });

  async function screenshots(name: string) {
    for (const [width, height] of [
      [1900, 1000],
      [1100, 800],
    ] as const) {
      await editor.page.setViewportSize({ width, height });
      await editor.screenshotThemes(`${name} ${width}`);
    }
  }

  before(async () => {
    const postgres = await sharedPostgres();
    [shop, lake, hook] = [await postgres.createDatabase(), await postgres.createDatabase(), await startWebhook()];
    await shop.query(`${sample('shop.sql')}; create table log_old as select now() as logged_at`);
    editor = await openWorkbench({
      'main.catalog.yaml': sample('shop.catalog.yaml').replace('shop: embedded:shop', 'shop: ${SHOP}'),
      'sandbox.catalog.yaml': sample('sandbox.catalog.yaml'),
      'tracking.catalog.yaml': sample('tracking.catalog.yaml'),
      'operations.catalog.yaml': OPERATIONS,
      '.env': `SHOP=${shop.url}\nLAKE=${lake.url}\nHOOK=${hook.url}\n`,
    });
    for (const command of ['extract', 'batch run nightly', 'load', 'load --full']) {
      const { code, stderr } = await cli(...command.split(' '));
      assert.equal(code, 0, stderr);
    }
    await shop.query('drop table log_old');
    await cli('extract');
    await editor.showTidemark();
  });
  beforeEach(async () => {
    await editor.command('Notifications: Clear All Notifications');
    await editor.closeEditors();
  });
  after(async () => {
    closeReceivers();
    await editor?.close();
    await removeSharedPostgres();
  });

  it('opens from the status bar, follows a run from the command line, and applies a remedy', async () => {
    await editor.statusItem('Data:').click();
    await row('shop.public.stock').getByText('stale', { exact: true }).waitFor();
    await card('Failed checks').getByText('shop.public.products: minRows').waitFor();
    await card('Next runs').getByText('nightly, in').first().waitFor();
    await shop.query(`create table kept as table order_lines; delete from order_lines`);
    assert.equal((await cli('load')).code, 1);
    await row('shop.public.order_lines').getByText('failed', { exact: true }).waitFor();
    await editor.statusItem('1 failed').waitFor();
    await row('shop.public.stock').getByText('stale', { exact: true }).click();
    await editor.page.keyboard.press('ArrowUp');
    await card('Selected item').getByRole('button', { name: 'Load with Options...' }).waitFor();
    await screenshots('overview');
    await shop.query('insert into order_lines table kept; drop table kept');
    await editor.press('Load');
    await row('shop.public.order_lines').getByText('ok', { exact: true }).waitFor();
  });

  it('prunes the leftovers that it lists', async () => {
    await editor.command('Tidemark: Open Overview');
    await card('Leftovers').getByText('shop.public.log_old').waitFor();
    await editor.press('Prune Leftovers...');
    await editor.dialog('shop.public.log_old').waitFor();
    await editor.confirm('Remove');
    await editor.takeNotification('Removed the leftovers of 1 object');
    await card('Leftovers').waitFor({ state: 'detached' });
    assert.equal(await lake.value(`select to_regclass('shop.log_old') is null`), 't');
  });

  it('follows a field by keyboard, and opens a node in its YAML', async () => {
    await editor.treeMenu('public.customers', 'Show Lineage');
    await node('out/customers.csv').waitFor();
    await editor.press('card_number');
    await node('support.customers').getByText('card_number · disabled').waitFor();
    await editor.press('email');
    await editor.page.keyboard.press('ArrowUp');
    await node('support.customers').getByText('name · masked: name').waitFor();
    await node('shop.spending').getByText('customer', { exact: true }).waitFor();
    await screenshots('lineage');
    await node('out/customers.csv').click();
    await editor.page.keyboard.press('ArrowLeft');
    await editor.webview.locator('aside strong', { hasText: 'shop.customers' }).waitFor();
    await editor.page.keyboard.press('Enter');
    await editor.line('card_number: false').waitFor();
  });

  it('marks the tables of a workspace whose mask is misspelt', async () => {
    const text = readText(editor.folder, 'sandbox.catalog.yaml');
    await editor.treeMenu('public.customers', 'Show Lineage');
    await node('support.customers').click();
    try {
      writeFiles(editor.folder, { 'sandbox.catalog.yaml': text.replace(/\.name: name/, '.name: nmae') });
      await node('support.customers').getByText('Stopped by an error').waitFor();
      await editor.webview.locator('aside', { hasText: 'Did you mean' }).waitFor();
      await editor.screenshot('lineage with an error');
    } finally {
      writeFiles(editor.folder, { 'sandbox.catalog.yaml': text });
    }
    await node('support.customers').getByText('masked').waitFor();
  });

  it("counts a subset's rows on request", async () => {
    await editor.command('Tidemark: Show Subset References');
    await editor.press('Count Rows');
    await node('support.customers').getByText('1 row', { exact: true }).waitFor();
    await editor.webview.locator('svg text', { hasText: 'customer_id' }).waitFor();
    await screenshots('references');
  });

  it('tests the notifications', async () => {
    await editor.command('Tidemark: Test Notifications');
    await editor.takeNotification('pager: delivered');
    assert.equal(hook.take().at(-1)?.event, 'test');
  });

  it('checks for drift, and accepts it', async () => {
    await shop.query('alter table products add column origin text');
    await editor.command('Tidemark: Check for Drift');
    await editor.notification('Extract Metadata').waitFor();
    await row('origin').waitFor();
    assert.doesNotMatch(readText(editor.folder, 'metadata/shop.json'), /"origin"/);
    await editor.screenshot('check for drift');
    await editor.notificationAction('Extract Metadata', 'Extract Metadata');
    await editor.notification('Extract succeeded').waitFor();
    assert.match(readText(editor.folder, 'metadata/shop.json'), /"origin"/);
  });

  it('suggests strategies, and applies them', async () => {
    const files = () => ['main', 'tracking', 'operations'].map((it) => readText(editor.folder, `${it}.catalog.yaml`));
    const before = files();
    await editor.command('Tidemark: Suggest Strategies...');
    await editor.page.locator('.quick-input-title', { hasText: 'Apply the advice' }).waitFor();
    await editor.screenshot('suggest strategies');
    await editor.answer('Apply the advice');
    await editor.takeNotification('Changed the settings of');
    assert.notDeepEqual(files(), before);
  });

  it('draws only a part of 3,000 objects, and follows the catalog', async () => {
    const metadata = JSON.parse(readText(editor.folder, 'metadata/shop.json'));
    const model = metadata.objects.find(({ name }: { name: string }) => name === 'products');
    const objects = Array.from({ length: 3000 }, (_, at) => ({ ...model, name: `t${at}` }));
    await editor.command('Tidemark: Show Lineage');
    await node('shop.parcel_changes_merge').waitFor();
    await editor.screenshot('lineage of the catalog');
    writeFiles(editor.folder, {
      'metadata/wide.json': JSON.stringify({ ...metadata, objects }),
      'wide.catalog.yaml': `sources:\n  wide:\n    connection: shop\n    objects:\n      public.*: {}\n`,
    });
    await editor.webview.getByText('more nodes are left out').waitFor();
    assert.equal(await node('').count(), 60);
    await editor.closeEditors();
    await editor.command('Tidemark: Open Overview');
    await editor.webview.getByRole('button', { name: /3,00\d never/ }).click();
    assert.ok((await row('').count()) < 100);
    await editor.screenshot('overview of 3000');
    await editor.webview.getByRole('textbox').fill('t2999');
    await card('Selected item').getByText('wide.public.t2999').waitFor();
  });
});
