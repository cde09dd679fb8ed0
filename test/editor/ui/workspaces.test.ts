import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';

const CATALOG = `connections:
  shop: \${SHOP}
  lake: \${LAKE}
target: lake # stays
settings: { maskSecret: '\${MASK_SECRET}' }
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

  const table = (name: string) => editor.webview.locator('tr', { hasText: name });

  async function type(name: string, ...values: string[]) {
    for (const [at, value] of values.entries()) {
      await editor.field(name).getByRole('textbox').nth(at).fill(value);
      await editor.field(name).getByRole('textbox').nth(at).press('Tab');
    }
  }

  before(async () => {
    const shop = await (await sharedPostgres()).createDatabase();
    lake = await (await sharedPostgres()).createDatabase();
    await shop.query(`create table customers as select id, 'c' || id || '@shop.test' as email from generate_series(1, 5) id;
      alter table customers add primary key (id);
      create table orders as select id, id % 3 as day, id % 4 + 1 as customer from generate_series(1, 36) id;
      alter table orders add foreign key (customer) references customers`);
    editor = await openWorkbench({
      'main.catalog.yaml': CATALOG,
      '.env': `SHOP=${shop.url}\nLAKE=${lake.url}\nMASK_SECRET=a secret of the tests\n`,
    });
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
    await editor.press('Add Schema');
    await type('Schemas', 'qa_sales', 'customers, orders');
    await editor.press('Add Table Filter');
    await type('Table filters', 'id in ($ids)', 'customers');
    await editor.press('Add Parameter');
    await type('Parameters', 'ids', '[1, 2]');
    await editor.saved(/ids: \[1, 2\]/);
    await table('qa_sales.customers').getByText('id in ($ids)').waitFor();
    await table('qa_sales.orders').getByText('Only related rows').waitFor();
    assert.match(editor.catalog, /# stays[^]*subset: true[^]*purpose: Regression data/);
  });

  it('counts a subset, says why its rows are in, and shows masked values', async () => {
    await editor.field('Schemas').getByText('Likely personal data').waitFor();
    await editor.press('Add Mask');
    await type('Masks', '*.email', 'email');
    await editor.saved(/email.?: email/);
    await table('qa_sales.customers').getByText('email', { exact: true }).waitFor();
    await editor.press('Count Rows');
    await table('qa_sales.orders').getByText('18 rows down from customers').waitFor();
    await table('qa_sales.customers').getByText('@example.com').waitFor();
    await table('qa_sales.orders').scrollIntoViewIfNeeded();
    await editor.screenshotThemes('populate subset');
    await editor.field('Subset').getByRole('combobox').click();
    await editor.field('Subset').getByRole('option', { name: 'false' }).click();
    await table('qa_sales.orders').getByText('copied whole').waitFor();
  });

  it('saves hints and prescripts, and creates the tables without their rows', async () => {
    await editor.press('Add Hint');
    await type('Hints', 'orders', 'enable_seqscan = off', 'work_mem = 8MB');
    await editor.press('Add Prescript');
    await editor.field('Prescripts').locator('vscode-textfield input').fill('qa_sales');
    await editor.field('Prescripts').locator('textarea').fill('set statement_timeout = 0');
    await editor.field('Prescripts').locator('textarea').press('Tab');
    await editor.saved(/target: { work_mem: 8MB }[^]*qa_sales: set statement_timeout = 0/);
    await editor.press('Create Structure');
    await editor.takeNotification(/succeeded/);
    assert.equal(await lake.value('select count(*) from qa_sales.orders'), '0');
    await editor.field('Purpose').scrollIntoViewIfNeeded();
    await editor.screenshot('populate workspace');
  });

  it('marks what a template overrides, and counts the rows that pass each filter', async () => {
    await editor.press('Use Template');
    await editor.pick('one_day');
    await editor.field('Global filter').getByText('The template overrides this').waitFor();
    await editor.screenshotThemes('populate form');
    await editor.press('Count Rows');
    await editor.answer('$day', '1');
    await table('qa_sales.orders').getByText('12', { exact: true }).waitFor();
    await table('qa_sales.customers').getByText('2', { exact: true }).waitFor();
    await editor.screenshot('populate counts');
  });

  it('creates and executes a batch, which the Monitor shows to its end', async () => {
    await editor.press('Create and Execute Batch');
    await editor.answer('Name', 'nightly');
    await editor.answer('$day', '1');
    await editor.dialog(`Environment default, database ${await lake.value('select current_database()')}`).waitFor();
    await editor.confirm('Overwrite');
    await editor.takeNotification(/Batch.*succeeded/i);
    await editor.webview
      .locator('.ag-row', { hasText: /Batch nightly/ })
      .getByText(/succeeded/i)
      .waitFor();
    await editor.screenshot('populate monitor');
    assert.equal(await lake.value('select count(*) from qa_sales.orders'), '12');
    assert.match(editor.catalog, /nightly:[^]*populate: qa/);
  });

  it('creates a batch, and asks again for a schedule that is not one', async () => {
    await editor.page.getByRole('tab', { name: 'Populate Workspace: qa' }).click();
    await editor.press('Create Batch');
    await editor.answer('Name', 'weekly');
    await editor.answer('$day', '2');
    await editor.answer('Schedule', 'on Sundays');
    await editor.notification('Nothing was added').waitFor();
    await editor.screenshot('bad schedule');
    await editor.answer('Schedule', '0 3 * * 0');
    await editor.notificationAction('The batch weekly', 'Reveal in File');
    await editor.line('weekly:').waitFor();
    assert.match(editor.catalog, /weekly:\s+schedule: 0 3 \* \* 0[^]*populate: qa/);
    await editor.command('Notifications: Clear All Notifications');
  });

  it('keeps one step when a schedule is added, and asks before it executes a batch that exists', async () => {
    const steps = () => /nightly:[^]*?(?=\n {2}\w|$)/.exec(editor.catalog)?.[0].match(/populate: .*/g);
    await editor.page.getByRole('tab', { name: 'Populate Workspace: qa' }).click();
    await editor.press('Create Batch');
    await editor.answer('Name', 'nightly');
    await editor.answer('$day', '0');
    await editor.answer('Schedule', '0 4 * * *');
    await editor.takeNotification(/The batch nightly/);
    assert.deepEqual(steps(), ['populate: qa, parameters: { day: 0 } }']);

    const other = '  dev: { schemas: { dev: { shop: [customers] } } }\n';
    const withOther = editor.catalog.replace('workspaces:\n', `$&${other}`);
    const catalog = withOther.replace('batches:\n', '$&  both:\n    steps:\n      - populate: dev\n');
    writeFiles(editor.folder, { 'main.catalog.yaml': catalog });
    await editor.showTidemark();
    await editor.page.getByRole('button', { name: 'Workspaces and Batches Section' }).click();
    await editor.treeItem('both').waitFor();
    await editor.press('Create and Execute Batch');
    await editor.answer('Name', 'both');
    await editor.answer('$day', '1');
    await editor.confirm('Overwrite');
    await editor.dialog(/Run the batch both[^]*1\. populate dev[^]*2\. populate qa/).waitFor();
    await editor.screenshot('execute a batch that exists');
    assert.deepEqual([editor.catalog, await lake.value(`select to_regclass('dev.customers')`)], [catalog, null]);
    await editor.confirm('Run Batch');
    await editor.takeNotification(/Batch.*succeeded: 2 steps/i);
  });

  it('asks again before it overwrites a table that it did not create', async () => {
    await lake.query('drop table qa_sales.customers cascade; create table qa_sales.customers as select 99 as id');
    await editor.command('Tidemark: Populate');
    await editor.pick('qa');
    await editor.answer('$day', '2');
    await editor.confirm('Overwrite');
    await editor.dialog(/did not create[^]*qa_sales\.customers/).waitFor();
    assert.equal(await lake.value('select sum(id) from qa_sales.customers'), '99');
    await editor.confirm('Overwrite Anyway');
    await editor.takeNotification(/succeeded/);
    assert.equal(await lake.value('select sum(id) from qa_sales.customers'), '3');
  });
});
