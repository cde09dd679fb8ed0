import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { readText } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';
import { until } from '../../support/until';

/** Each test goes on from the one before. */
describe('replications in the editor', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let lake: Database;

  const text = () => readText(editor.folder, 'main.catalog.yaml');
  const saved = (pattern: RegExp) => until(`the file to match ${pattern}`, () => pattern.test(text()));
  const field = (name: string) => editor.webview.getByRole('group', { name, exact: true });
  const turnTo = (name: string) => editor.webview.locator('nav').getByTitle(name, { exact: true }).click();
  const stage = (from: number, to: number) =>
    lake.query(`insert into sap.orders select id, 'open', now(), 'I' from generate_series(${from}, ${to}) id`);

  async function choose(name: string, value: string) {
    await field(name).locator('vscode-single-select').click();
    await field(name).getByRole('option', { name: value, exact: true }).click();
  }

  async function type(name: string, value: string) {
    await field(name).getByRole('textbox').fill(value);
    await field(name).getByRole('textbox').press('Enter');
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
    await saved(/^ {4}changeField: op$/m);
    await turnTo('orders');
    await field('Timestamp field').getByText('From the replication').waitFor();
    await field('Candidate key').getByText('id', { exact: true }).click();
    await saved(/orders:[^]*candidateKey: \[id\]/);
    await editor.treeItem('orders').getByText('problem').waitFor({ state: 'detached' });
    assert.match(text(), /# stays/);
  });

  it('shows a problem under its setting, and inherits again on reset', async () => {
    await type('Merge period', 'soon');
    await field('Merge period').getByText('must be a duration').waitFor();
    await editor.screenshot('replication problem');
    await field('Merge period').getByRole('button', { name: 'Reset' }).click();
    await field('Merge period').getByText('Default').waitFor();
    await until('the key to go', () => !text().includes('mergePeriod'));
  });

  it('merges, counts what waits and charts the merges', async () => {
    await editor.treeAction('orders', 'Merge');
    assert.match(
      await editor.takeNotification(/Merge (succeeded|failed)/),
      /succeeded: 1 table, 30 rows read, 30 inserted/,
    );
    await editor.webview.locator('.bar-chart').waitFor();
    await stage(31, 42);
    await editor.webview.getByRole('button', { name: 'Refresh' }).click();
    await editor.treeItem('orders').getByText('12 waiting').waitFor();
    await editor.webview.locator('.waiting').getByText('12').waitFor();
  });

  it('merges by itself while the controller is on, and shows its failure', async () => {
    await turnTo('sap');
    await field('Schema').waitFor();
    await type('Merge period', '2s');
    await type('Controller period', '2s');
    await saved(/controllerPeriod: 2s/);
    await editor.statusItem('Controller: off').click();
    await editor.treeItem('orders').getByText('up to date').waitFor();
    assert.equal(await lake.value('select count(*) from sap.orders_merge'), '42');
    for (const theme of ['light', 'dark'] as const) {
      await editor.theme(theme);
      await editor.webview.locator(`body.vscode-${theme}`).waitFor();
      await editor.webview.locator('.activity').scrollIntoViewIfNeeded();
      await editor.screenshot(`replication settings ${theme}`);
    }
    await lake.query('alter table sap.orders_merge add constraint few check (id < 43)');
    await stage(43, 43);
    await editor.statusItem('failing').click();
    await editor.statusItem('Controller: off').waitFor();
  });

  it('asks before it deactivates a table', async () => {
    await turnTo('orders');
    await field('Schema').waitFor({ state: 'detached' });
    await choose('Enabled', 'false');
    await editor.page.locator('.monaco-dialog-box', { hasText: 'Deactivate sap.orders?' }).waitFor();
    assert.doesNotMatch(text(), /enabled/);
    await editor.confirm('Deactivate');
    await editor.treeItem('orders').getByText('deactivated').waitFor();
    await editor.treeMenu('orders', 'Reveal in File');
    await editor.line('enabled: false').waitFor();
  });
});
