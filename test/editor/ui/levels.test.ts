import assert from 'node:assert/strict';
import { join } from 'node:path';
import { openWorkbench } from '../../support/editor';
import { readText } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { until } from '../../support/until';

const CATALOG = `connections:
  files: csv:data
sources:
  files:
    objects:
      "*": {} # all of them
`;
const CITIES = ['Leeds', 'Leeds', 'Porto', '<b>Graz</b>'];
const ORDERS = Array.from({ length: 200 }, (_, at) => {
  const amount = at % 10 === 0 ? '' : (((at * 37) % 41) * ((at * 11) % 13)) / 4;
  return `${at + 1},${CITIES[at % 4]},${amount}\n`;
});

/** Each test goes on from the one before. */
describe('levels in the editor', function () {
  this.timeout(400_000);
  let editor: Workbench;

  const cell = (name: string, column: string) => editor.webview.locator(`[row-id*="${name}"] [col-id="${column}"]`);

  before(async () => {
    editor = await openWorkbench({
      'main.catalog.yaml': CATALOG,
      [join('data', 'orders.csv')]: `id,city,amount\n${ORDERS.join('')}`,
      [join('data', 'notes.csv')]: 'id,note\n1,first\n',
    });
    await editor.statusItem('default').waitFor();
    await editor.command('Tidemark: Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded/);
    await editor.showTidemark();
  });
  after(() => editor?.close());

  it('offers Level Control while locked, which warns before it unlocks', async () => {
    await editor.treeMenu('orders', 'Change Level...');
    await editor.notificationAction('locked to managed', 'Open Level Control');
    await editor.webview.getByText('Environment default').waitFor();
    await editor.webview.getByText('Lock to managed').click();
    await editor.webview.getByRole('textbox', { name: 'Sample probability' }).fill('2');
    await editor.press('Apply');
    await editor.webview.getByText('must be a number from 0 to 1').waitFor();
    await editor.webview.getByRole('textbox', { name: 'Sample probability' }).fill('1');
    await editor.webview.getByRole('textbox', { name: 'Reason' }).fill('Too many tables to copy');
    await editor.press('Apply');
    assert.match(await editor.dialog().innerText(), /cannot be undone/);
    await editor.confirm('Unlock');
    await editor.webview.getByRole('gridcell', { name: 'Too many tables to copy' }).first().waitFor();
    assert.match(editor.catalog, /lockToManaged: false/);
    assert.match(editor.catalog, /sampleProbability: 1\b/);
    await editor.screenshotThemes('level control');
  });

  it('shows a profile, with values as text', async () => {
    await editor.closeEditors();
    await editor.treeMenu('orders', 'Show Profile');
    const field = (name: string) => editor.webview.getByRole('region', { name });
    assert.match(await field('amount').innerText(), /NULLs\s+20 \(10%\)/);
    assert.match(await field('city').innerText(), /Leeds\s+100/);
    assert.match(await field('city').innerText(), /<b>Graz<\/b>\s+50/);
    await field('amount').locator('.bar').first().waitFor();
    await editor.screenshotThemes('profile');
  });

  it('shows what the profile knows while a key is picked', async () => {
    await editor.closeEditors();
    await editor.command('Tidemark: Open Metadata Catalog');
    await cell('orders', 'candidateKey').click();
    await editor.pick('id');
    await editor.page.getByText('197 duplicates, no NULLs in 200 profiled rows').waitFor();
    await editor.page.getByText('1 Selected', { exact: true }).waitFor();
    await editor.screenshot('key with profile');
    await editor.page.keyboard.press('Escape');
  });

  it('lists what a demotion removes, and changes nothing until it is confirmed', async () => {
    const before = editor.catalog;
    await cell('orders', 'level').click();
    await editor.pick('registered');
    assert.match(await editor.dialog().innerText(), /Environment default, target [^]*files\.orders \(200 rows\)/);
    await editor.confirm('Cancel');
    assert.equal(editor.catalog, before);
  });

  it('demotes the selected objects, with a reason', async () => {
    await editor.webview.locator('.objects .ag-header-select-all input').first().check();
    await editor.press('Change Level…');
    await editor.pick('registered');
    await editor.dialog().waitFor();
    await editor.screenshot('demotion');
    await editor.confirm('Add a Reason...');
    await editor.answer('Make 2 objects registered?', 'Nobody reads them');
    assert.match(await editor.takeNotification(/Made|The change to/), /Made 2 objects registered/);
    await cell('orders', 'level').filter({ hasText: 'registered' }).waitFor();
    await editor.treeItem('orders').filter({ hasText: 'registered' }).waitFor();
    assert.match(editor.catalog, /# all of them/);
    await editor.closeEditors();
    await editor.command('Tidemark: Open Level Control');
    await editor.webview.getByRole('gridcell', { name: 'Nobody reads them' }).nth(1).waitFor();
  });

  it("shows a registered object's sample, and the kind of its load", async () => {
    await editor.closeEditors();
    await editor.treeMenu('orders', 'Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded/);
    await editor.treeMenu('orders', 'Preview Sample');
    await editor.webview.getByText('The sample of files.orders').waitFor();
    await editor.webview.getByRole('gridcell', { name: 'Leeds' }).first().waitFor();
    await editor.treeItem('Load').filter({ hasText: '1 object' }).click();
    await editor.treeItem('files.orders').filter({ hasText: 'statistics' }).waitFor();
    await editor.screenshot('sample');
  });

  it('publishes the rows that match a filter', async () => {
    await editor.treeMenu('orders', 'Publish...');
    await editor.answer('Publish files.orders', 'id = 1');
    await editor.pick('CSV file');
    // The dialog writes its suggestion over whatever is typed before it has listed the folder.
    await editor.page.locator('.quick-input-list .label-name', { hasText: 'metadata' }).waitFor();
    const input = editor.page.locator('.quick-input-box input');
    await until('the suggested name', async () => (await input.inputValue()).endsWith('/files.orders.csv'));
    await editor.answer('Publish files.orders to', join(editor.folder, 'first.csv'));
    assert.match(await editor.takeNotification('Published'), /1 row of files\.orders to first\.csv/);
    assert.deepEqual(readText(editor.folder, 'first.csv').trim().split(/\r?\n/), ['id,city,amount', '1,Leeds,']);
  });
});
