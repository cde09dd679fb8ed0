import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { QueryReport } from '../../../server/src/protocol/jobs';
import { jsonOf, startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';

const PRICES = 'id,name,price\n1,Assam,4.50\n2,Sencha,6.25\n3,Oolong,7.75\n';
const BAD_ROWS = '4,<b>Rooibos</b>,3.00,extra\n'.repeat(201);
const GOOD_ROWS = Array.from({ length: 400 }, (_, at) => `${at + 10},Blend ${at},1.25\n`).join('');

/** Each test goes on from the one before. */
describe('a folder of CSV files', function () {
  this.timeout(400_000);
  let editor: Workbench;
  const drop = (text: string) => writeFiles(editor.folder, { 'drops/prices.csv': text });
  const row = (text: string | RegExp) => editor.webview.getByRole('row').filter({ hasText: text }).first();
  const query = async (sql: string) =>
    jsonOf<QueryReport>(await startCli(editor.folder, ['query', '--json', sql]).done);

  before(async () => (editor = await openWorkbench({ 'drops/prices.csv': PRICES + GOOD_ROWS + BAD_ROWS })));
  after(() => editor?.close());

  it('is added by choosing it, and kept as a relative path', async () => {
    await editor.command('Tidemark: Add Connection...');
    await editor.pick('Files');
    await editor.answer('Name', 'drops');
    await editor.chooseFolder('drops');
    await editor.notificationAction('Added drops', 'Add Source');
    await editor.pick('drops');
    await editor.answer('Add Source: Name');
    await editor.pick('prices');
    await editor.answer('Objects');
    await editor.notification('Added the source').waitFor();
    assert.match(editor.catalog, /^ {2}drops: files:drops$/m);
  });

  it('leads from a failed load to its rejected rows, a page at a time', async () => {
    await editor.notificationAction('Added the source', 'Load');
    await editor.notificationAction('Load failed', 'Show Rejects');
    await editor.webview.getByText('Rows 1 to 200 of 201').waitFor();
    await row(/prices.csv, line \d+/).waitFor();
    await editor.screenshot('rejects');
    await editor.press('Next Page');
    await editor.webview.getByText('Rows 201 to 201 of 201').waitFor();
    await editor.webview.getByText('4,<b>Rooibos</b>,3.00,extra').waitFor();
  });

  it('shows them from the run and from the object too', async () => {
    await editor.closeEditors();
    await editor.showTidemark();
    await editor.expand('Load');
    await editor.expand('drops.prices');
    await editor.treeItem('Show 201 rejected rows').click();
    await editor.webview.getByText('Rejected rows of drops.prices in run').waitFor();
    await editor.treeMenu('prices', 'Show Rejects');
    await editor.webview.getByText('Rejected rows of drops.prices, newest first').waitFor();
    await editor.screenshot('rejects of an object');
    await editor.closeEditors();
  });

  it('verifies a load, and then names the key that differs', async () => {
    writeFiles(editor.folder, {
      'main.catalog.yaml': editor.catalog.replace('prices: {}', 'prices: { candidateKey: id }'),
    });
    drop(PRICES);
    await editor.command('Tidemark: Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded/);
    await editor.command('Tidemark: Verify');
    assert.match(await editor.outcomeOf('Verify'), /3 source rows, 0 differences/);
    drop(PRICES.replace('6.25', '6.75'));
    await editor.treeMenu('prices', 'Verify');
    await row(/values differ\s*\(id\) = \(2\)\s*price/).waitFor();
    await editor.screenshot('differences');
    await editor.takeNotification('Verify failed');
    assert.doesNotMatch(await editor.treeItem('Verify').first().innerText(), /0 source rows/);
    await editor.closeEditors();
  });

  it('reports drift after Extract Metadata, and marks it', async () => {
    drop('id,name,price,origin\n1,Assam,4.50,India\n');
    await editor.treeAction('drops', 'Extract Metadata');
    await row(/field origin .* was added/).waitFor();
    await editor.expand('prices');
    await editor.treeItem('prices').filter({ hasText: 'changed' }).waitFor();
    await editor.treeItem('origin').filter({ hasText: 'new' }).waitFor();
    await editor.screenshot('drift report');
    await editor.takeNotification('Extract succeeded');
    await editor.closeEditors();
    await editor.command('Tidemark: Open Metadata Catalog');
    await row(/prices\s*changed/)
      .getByText('4 of 4')
      .click();
    await row(/origin\s*new/).waitFor();
    await editor.screenshot('drift marks');
    await editor.closeEditors();
  });

  it('drops a disabled field only once that is confirmed', async () => {
    drop('id,name,price,origin\n1,Assam,4.50,India\n2,Sencha,6.25,Japan\n3,Oolong,7.75,Taiwan\n');
    await editor.treeItem('price').getByRole('checkbox').click();
    await editor.saved(/price:.*false/);
    await editor.command('Tidemark: Purge Disabled Fields...');
    await editor.page.getByText('drops.prices: price').waitFor();
    await editor.screenshot('purge');
    await editor.confirm('Cancel');
    assert.ok((await query('select * from drops.prices')).columns.includes('price'));
    await editor.treeMenu('prices', 'Purge Disabled Fields...');
    await editor.confirm('Purge');
    assert.match(await editor.outcomeOf('Load'), /succeeded/);
    const { columns } = await query('select * from drops.prices');
    assert.ok(columns.includes('name') && !columns.includes('price'), columns.join());
  });
});

describe('a CSV file that is not UTF-8', function () {
  this.timeout(400_000);
  const CATALOG = `connections: { drops: "csv:drops", local: "embedded:local" }
target: local
sources:
  drops:
    objects:
      cities: {}
`;
  let editor: Workbench;
  before(async () => (editor = await openWorkbench({ 'main.catalog.yaml': CATALOG, 'drops/cities.csv': '' })));
  after(() => editor?.close());

  it('loads once its encoding is chosen by a button', async () => {
    writeFileSync(join(editor.folder, 'drops/cities.csv'), 'id,name\n1,\xa3\xf3d\x9f\n', 'latin1');
    await editor.showTidemark();
    await editor.command('Tidemark: Load');
    await editor.notification('1,Łódź').waitFor();
    await editor.screenshot('encodings');
    await editor.notificationAction('Load failed', '1250');
    await editor.saved(/encoding: windows-1250/);
    await editor.notificationAction('Set encoding', 'Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded/);
    const { stdout } = await startCli(editor.folder, ['query', 'select name from drops.cities']).done;
    assert.match(stdout, /Łódź/);
  });
});
