import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';
import { until } from '../../support/until';

/** Each test goes on from the one before. */
describe('replications in the editor', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let lake: Database;

  const turnTo = (name: string) => editor.webview.locator('nav').getByTitle(name, { exact: true }).click();
  const stage = (from: number, to: number) =>
    lake.query(`insert into sap.orders select id, 'open', now(), 'I' from generate_series(${from}, ${to}) id`);

  async function choose(name: string, value: string) {
    await editor.field(name).locator('vscode-single-select').click();
    await editor.field(name).getByRole('option', { name: value, exact: true }).click();
  }

  async function type(name: string, value: string) {
    await editor.field(name).getByRole('textbox').fill(value);
    await editor.field(name).getByRole('textbox').press('Enter');
  }

  before(async () => {
    lake = await (await sharedPostgres()).createDatabase();
    await lake.query('create schema sap; create table sap.orders (id int, status text, at timestamptz, op text)');
    await stage(1, 30);
    editor = await openWorkbench({
      'main.catalog.yaml': 'connections:\n  lake: ${LAKE}\ntarget: lake # stays\n',
      '.env': `LAKE=${lake.url}\n`,
    });
    await editor.statusItem('default').waitFor();
    await editor.showTidemark();
  });
  after(async () => {
    await editor?.close();
    await removeSharedPostgres();
  });

  it('adds a replication, and completes it in the form from the staging fields', async () => {
    await editor.command('Tidemark: Add Replication...');
    await editor.answer('Name', 'sap');
    await editor.answer('Staging Schema');
    await editor.pick('orders');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await editor.treeItem('orders').getByText('problem').waitFor();
    await choose('Timestamp field', 'at');
    await choose('Change field', 'op');
    await editor.saved(/^ {4}changeField: op$/m);
    await turnTo('orders');
    await editor.field('Timestamp field').getByText('From the replication').waitFor();
    await editor.field('Candidate key').getByText('id', { exact: true }).click();
    await editor.saved(/orders:[^]*candidateKey: \[id\]/);
    await editor.treeItem('orders').getByText('problem').waitFor({ state: 'detached' });
    assert.match(editor.catalog, /# stays/);
  });

  it('shows a problem under its setting, and inherits again on reset', async () => {
    await type('Merge period', 'soon');
    await editor.field('Merge period').getByText('must be a duration').waitFor();
    await editor.screenshot('replication problem');
    await editor.field('Merge period').getByRole('button', { name: 'Reset' }).click();
    await editor.field('Merge period').getByText('Default').waitFor();
    await until('the key to go', () => !editor.catalog.includes('mergePeriod'));
  });

  it('merges, counts what waits and charts the merges', async () => {
    await editor.treeAction('orders', 'Merge');
    assert.match(await editor.outcomeOf('Merge'), /succeeded: 1 table, 30 rows read, 30 inserted/);
    await editor.webview.locator('.bar-chart').waitFor();
    await stage(31, 42);
    await editor.press('Refresh');
    await editor.treeItem('orders').getByText('12 waiting').waitFor();
    await editor.webview.locator('.waiting').getByText('12').waitFor();
  });

  it('counts again after a batch', async () => {
    writeFiles(editor.folder, { 'more.catalog.yaml': 'batches:\n  now:\n    steps: [{ merge: sap }]\n' });
    await editor.page.getByRole('button', { name: 'Workspaces and Batches Section' }).click();
    await editor.treeAction('now', 'Run Batch');
    await editor.confirm('Run Batch');
    assert.match(await editor.outcomeOf('Batch now'), /12 inserted/);
    await editor.treeItem('orders').getByText('up to date').waitFor();
    await stage(1, 5);
    await editor.press('Refresh');
    await editor.treeItem('orders').getByText('5 waiting').waitFor();
  });

  it('has the keys for rejects and unchanged values, and asks before hard deletes remove rows', async () => {
    await type('Rejection threshold', '5');
    await editor.saved(/rejectionThreshold: 5/);
    await type('Unchanged value', 'same');
    await editor.saved(/unchangedValue: same/);
    await lake.query(`insert into sap.orders values (0, 'gone', now(), 'D'); call sap.orders_task()`);
    await choose('Delete type', 'hard');
    await editor.webview.getByText('removes the rows of sap.orders_merge').waitFor();
    assert.doesNotMatch(editor.catalog, /deleteType/);
    await editor.press('Apply');
    await editor.saved(/deleteType: hard/);
    await editor.treeAction('orders', 'Merge');
    await editor.dialog('removes 1 row of sap.orders_merge').waitFor();
    await editor.screenshot('replication removal');
    assert.equal(await lake.value('select count(*) from sap.orders_merge'), '43');
    await editor.confirm('Remove and Merge');
    assert.match(await editor.outcomeOf('Merge'), /succeeded.*1 deleted/);
    await stage(1, 5);
    await editor.press('Refresh');
    await editor.treeItem('orders').getByText('5 waiting').waitFor();
  });

  it('merges by itself while the controller is on, and shows its failure', async () => {
    await turnTo('sap');
    await editor.field('Schema').waitFor();
    await type('Merge period', '2s');
    await type('Controller period', '2s');
    await editor.saved(/controllerPeriod: 2s/);
    await editor.statusItem('Controller: off').click();
    await editor.treeItem('orders').getByText('up to date').waitFor();
    assert.equal(await lake.value('select count(*) from sap.orders_merge'), '42');
    await editor.webview.locator('.activity').scrollIntoViewIfNeeded();
    await editor.screenshotThemes('replication settings');
    await lake.query('alter table sap.orders_merge add constraint few check (id < 43)');
    await stage(43, 43);
    await editor.statusItem('failing').click();
    await editor.statusItem('Controller: off').waitFor();
  });

  it('asks before it deactivates a table', async () => {
    await turnTo('orders');
    await editor.field('Schema').waitFor({ state: 'detached' });
    await choose('Enabled', 'false');
    await editor.dialog('Deactivate sap.orders?').waitFor();
    assert.doesNotMatch(editor.catalog, /enabled/);
    await editor.confirm('Deactivate');
    await editor.treeItem('orders').getByText('deactivated').waitFor();
    await editor.treeMenu('orders', 'Reveal in File');
    await editor.line('enabled: false').waitFor();
  });
});
