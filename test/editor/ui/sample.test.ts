import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { QueryReport } from '../../../server/src/protocol/jobs';
import { jsonOf, startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import { readText } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';

/** One newcomer's first minutes: each test goes on from the one before. */
describe('from an empty folder to loaded rows', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let sample: string;

  async function query(sql: string, ...flags: string[]) {
    return jsonOf<QueryReport>(await startCli(sample, ['query', '--json', ...flags, sql]).done).rows;
  }

  function positionOf(text: string) {
    const lines = readText(sample, 'shop.catalog.yaml').split('\n');
    const index = lines.findIndex((line) => line.includes(text));
    return { line: index + 1, column: (lines[index] ?? '').indexOf(text) + 1 };
  }

  before(async () => {
    editor = await openWorkbench();
    sample = join(editor.folder, 'tidemark-sample');
  });
  after(() => editor?.close());

  it('creates the sample from the welcome view', async () => {
    await editor.showTidemark();
    await editor.page.getByRole('button', { name: 'Create Sample' }).click();
    await editor.answer('Create Sample');
    await editor.takeNotification('The sample is ready');
    await editor.line('embedded:shop').waitFor();
    await editor.statusItem('default').waitFor();
  });

  it('shows its sources, objects and fields in the tree', async () => {
    assert.match(await editor.treeItem('public.orders').innerText(), /incremental/);
    assert.match(await editor.treeItem('public.log_debug').innerText(), /disabled/);
    await editor.expand('public.customers');
    assert.match(await editor.treeItem('id').innerText(), /key/);
    assert.match(await editor.treeItem('card_number').innerText(), /disabled/);
    await editor.screenshot('sample');
    // Closed again, since the tree draws only the items that fit its pane.
    await editor.expand('public.customers');
    await editor.treeItem('public.products').waitFor();
  });

  it('underlines a misspelt field inside a filter, and nothing else', async () => {
    await editor.replace(positionOf("status <> 'draft'"), 'status'.length, 'stauts');
    await editor.squiggles.waitFor();
    await editor.treeItem('tidemark-sample').filter({ hasText: '1 error' }).waitFor();
    const [squiggle, line] = [await editor.squiggles.boundingBox(), editor.line('stauts').locator('> span')];
    const [box, text] = [await line.boundingBox(), await line.innerText()];
    assert.ok(squiggle && box);
    const column = (x: number) => Math.round(((x - box.x) / box.width) * text.length);
    assert.equal(text.slice(column(squiggle.x), column(squiggle.x + squiggle.width)), 'stauts');

    await editor.command('Show or Focus Hover');
    await editor.page.locator('.monaco-hover', { hasText: 'unknown-field' }).waitFor();
    await editor.screenshot('misspelt field dark');
    await editor.theme('light');
    await editor.screenshot('misspelt field light');
    await editor.theme('dark');
    await editor.page.keyboard.press('Escape');
  });

  it('offers the fields inside the filter', async () => {
    const at = positionOf("status <> 'draft'");
    await editor.replace({ ...at, column: at.column + 'sta'.length }, 0, '');
    await editor.suggestion('status');
    await editor.screenshot('completion in a filter');
    await editor.page.keyboard.press('Escape');
  });

  it('clears the mark when the field is fixed', async () => {
    await editor.replace(positionOf("status <> 'draft'"), "stauts <> 'draft'".length, "status = 'shipped'");
    await editor.squiggles.waitFor({ state: 'detached' });
  });

  it('loads with the filter that is on screen, and names the environment and target', async () => {
    await editor.command('Tidemark: Load');
    await editor.notificationAction(/Load (succeeded|failed)/, 'Show Output');
    await editor.page
      .locator('.panel .view-line', { hasText: /Load\ssucceeded.*Environment\sdefault,\starget\s\S/ })
      .waitFor();
    await editor.screenshot('loaded');

    const wanted = "select id from orders where status = 'shipped' and created_at >= '2024-01-01' order by id";
    const expected = await query(wanted, '--connection', 'shop');
    assert.ok(expected.length > 100);
    assert.deepEqual(await query('select id from shop.orders order by id'), expected);
  });

  it('loads one object from its tree item', async () => {
    await query("update products set name = 'Renamed' where id = 1", '--connection', 'shop');
    await editor.treeAction('public.products', 'Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded: 1 object, .* 1 updated/);
    assert.deepEqual(await query('select name from shop.products_current where id = 1'), [['Renamed']]);
  });

  it('sets, shows and resets a watermark', async () => {
    await editor.treeMenu('public.orders', 'Set Watermark...');
    await editor.answer('Set Watermark of shop.public.orders', '2024-03-01 00:00:00+00');
    await editor.takeNotification('reads from updated_at 2024-03-01');
    await editor.command('Tidemark: Show Watermark');
    await editor.pick('public.orders');
    await editor.takeNotification('reads from updated_at 2024-03-01');
    await editor.treeMenu('public.orders', 'Reset Watermark...');
    await editor.confirm('Reset');
    await editor.takeNotification('reads everything');
  });

  it('pages through loaded rows, and tells NULL from empty text', async () => {
    await query(`alter table shop.orders add a text, add b text default ''`);
    await editor.treeMenu('public.orders', 'Preview Loaded Data');
    await editor.webview.getByText('Rows 1 to 200').waitFor();
    await editor.webview.getByText(/shop.public.orders in the target/).waitFor();
    await editor.press('Next Page');
    await editor.webview.getByText('Rows 201 to').waitFor();
    const [id] = (await query('select id from shop.orders order by id offset 200 limit 1')).flat();
    const first = editor.webview.locator('[row-index="0"]');
    assert.equal(await first.locator('[col-id="0"]').innerText(), id);
    await first.locator('[col-id="0"]').click();
    await editor.page.keyboard.press('Control+ArrowRight');
    await first.locator('.null').last().waitFor();
    await first.locator('.ag-cell-focus').filter({ hasNotText: /./ }).waitFor();
    await editor.screenshot('loaded data');
  });

  it('shows a new table after Extract Metadata, with its name as text', async () => {
    await query('create table "<img src=x>" (id int)', '--connection', 'shop');
    await editor.treeAction('shop', 'Extract Metadata');
    assert.match(await editor.outcomeOf('Extract'), /succeeded/);
    await editor.treeItem('public.<img src=x>').waitFor();
  });
});
