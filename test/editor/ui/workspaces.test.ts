import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { readText } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';
import { until } from '../../support/until';

const CATALOG = `connections:
  shop: \${SHOP}
  lake: \${LAKE}
target: lake # stays
sources:
  shop:
    connection: shop
    objects:
      public.*: {}
templates:
  one_day: { globalFilter: day = $day }
`;

/** Each test goes on from the one before. */
describe('workspaces in the editor', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let lake: Database;

  const text = () => readText(editor.folder, 'main.catalog.yaml');
  const saved = (pattern: RegExp) => until(`the file to match ${pattern}`, () => pattern.test(text()));
  const field = (name: string) => editor.webview.getByRole('group', { name, exact: true });
  const press = (name: string) => editor.webview.getByRole('button', { name, exact: true }).click();
  const table = (name: string) => editor.webview.locator('tr', { hasText: name });
  const dialog = (hasText: string | RegExp) => editor.page.locator('.monaco-dialog-box', { hasText });

  async function type(name: string, ...values: string[]) {
    for (const [at, value] of values.entries()) {
      await field(name).getByRole('textbox').nth(at).fill(value);
      await field(name).getByRole('textbox').nth(at).press('Tab');
    }
  }

  before(async () => {
    const shop = await (await sharedPostgres()).createDatabase();
    lake = await (await sharedPostgres()).createDatabase();
    await shop.query(`create table customers as select id from generate_series(1, 5) id;
      create table orders as select id, id % 3 as day from generate_series(1, 36) id`);
    editor = await openWorkbench({ 'main.catalog.yaml': CATALOG, '.env': `SHOP=${shop.url}\nLAKE=${lake.url}\n` });
    await editor.statusItem('default').waitFor();
    await editor.command('Tidemark: Extract Metadata');
    await editor.takeNotification(/succeeded/);
  });
  after(async () => {
    await editor?.close();
    await removeSharedPostgres();
  });

  it('creates a workspace, and saves each change of its form', async () => {
    await editor.command('Tidemark: Populate Workspace...');
    await editor.answer('Name', 'qa');
    await type('Purpose', 'Regression data');
    await press('Add Schema');
    await type('Schemas', 'qa_sales', 'customers, orders');
    await press('Add Table Filter');
    await type('Table filters', 'id in ($ids)', 'customers');
    await press('Add Parameter');
    await type('Parameters', 'ids', '[1, 2]');
    await saved(/ids: \[1, 2\]/);
    await table('qa_sales.customers').getByText('id in ($ids)').waitFor();
    await table('qa_sales.orders').getByText('copied whole').waitFor();
    assert.match(text(), /# stays[^]*purpose: Regression data/);
  });

  it('saves hints and prescripts, and creates the tables without their rows', async () => {
    await press('Add Hint');
    await type('Hints', 'orders', 'enable_seqscan = off', 'work_mem = 8MB');
    await press('Add Prescript');
    await field('Prescripts').locator('vscode-textfield input').fill('qa_sales');
    await field('Prescripts').locator('textarea').fill('set statement_timeout = 0');
    await field('Prescripts').locator('textarea').press('Tab');
    await saved(/target: { work_mem: 8MB }[^]*qa_sales: set statement_timeout = 0/);
    await press('Create Structure');
    await editor.takeNotification(/succeeded/);
    assert.equal(await lake.value('select count(*) from qa_sales.orders'), '0');
    await field('Purpose').scrollIntoViewIfNeeded();
    await editor.screenshot('populate workspace');
  });

  it('marks what a template overrides, and counts the rows that pass each filter', async () => {
    await press('Use Template');
    await editor.pick('one_day');
    await field('Global filter').getByText('The template overrides this').waitFor();
    await editor.screenshot('populate form');
    await press('Count Rows');
    await editor.answer('$day', '1');
    await table('qa_sales.orders').getByText('12', { exact: true }).waitFor();
    await table('qa_sales.customers').getByText('2', { exact: true }).waitFor();
    await editor.screenshot('populate counts');
  });

  it('creates and executes a batch, which the Monitor shows to its end', async () => {
    await press('Create and Execute Batch');
    await editor.answer('Name', 'nightly');
    await editor.answer('$day', '1');
    await dialog(`Environment default, database ${await lake.value('select current_database()')}`).waitFor();
    await editor.confirm('Overwrite');
    await editor.takeNotification(/Batch.*succeeded/i);
    // The form is still open, behind the Monitor.
    const monitor = editor.page.locator('iframe.webview.ready:visible').contentFrame().frameLocator('#active-frame');
    await monitor
      .locator('.ag-row', { hasText: /Batch nightly/ })
      .getByText(/succeeded/i)
      .waitFor();
    await editor.screenshot('populate monitor');
    assert.equal(await lake.value('select count(*) from qa_sales.orders'), '12');
    assert.match(text(), /nightly:[^]*populate: qa/);
  });

  it('asks again before it overwrites a table that it did not create', async () => {
    await lake.query('drop table qa_sales.customers; create table qa_sales.customers as select 99 as id');
    await editor.command('Tidemark: Populate');
    await editor.pick('qa');
    await editor.answer('$day', '2');
    await editor.confirm('Overwrite');
    await dialog(/did not create[^]*qa_sales\.customers/).waitFor();
    assert.equal(await lake.value('select sum(id) from qa_sales.customers'), '99');
    await editor.confirm('Overwrite Anyway');
    await editor.takeNotification(/succeeded/);
    assert.equal(await lake.value('select sum(id) from qa_sales.customers'), '3');
  });
});
