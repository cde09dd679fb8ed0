import assert from 'node:assert/strict';
import { startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import { addEndedRuns } from '../../support/many-runs';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';

const CATALOG = `connections:
  shop: \${SHOP}
  lake: \${LAKE}
target: lake
sources:
  shop:
    connection: shop
    objects:
      public.orders: {}
workspaces:
  qa:
    schemas:
      sandbox:
        shop: [orders]
    globalFilter: id < 10
batches:
  nightly:
    schedule: 0 2 * * *
    steps:
      - extract: shop
      - load: shop
`;

/** Each test goes on from the one before. */
describe('batches in the editor', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let shop: Database;
  let lake: Database;

  const batchRun = (status: string) =>
    editor.webview.locator('.runs .ag-row', { hasText: 'Batch nightly' }).filter({ hasText: status });
  const step = (name: string) => editor.webview.locator('.details .ag-row', { hasText: name });

  async function confirmInMonitor(action: string) {
    await editor.webview.getByRole('button', { name: action }).click();
    await editor.dialog('Environment default, target lake').waitFor();
    await editor.confirm(action);
  }

  before(async () => {
    const postgres = await sharedPostgres();
    shop = await postgres.createDatabase();
    lake = await postgres.createDatabase();
    await shop.query(`${GATE_FUNCTION} create view orders as select id from generate_series(1, 30) id where gate()`);
    editor = await openWorkbench({ 'main.catalog.yaml': CATALOG, '.env': `SHOP=${shop.url}\nLAKE=${lake.url}\n` });
    await editor.statusItem('Controller: off').waitFor();
    await editor.showTidemark();
  });
  after(async () => {
    await editor?.close();
    await removeSharedPostgres();
  });

  it('keeps a batch selected in the Monitor while 51 other runs start, aborts it and restarts it', async () => {
    await editor.command('Tidemark: Open Monitor');
    await editor.webview.getByText('No runs yet').waitFor();
    const gate = await Gate.close(shop);
    const cli = startCli(editor.folder, ['batch', 'run', 'nightly']);
    try {
      await batchRun('running').waitFor();
      await gate.reached();
      await step('extract shop').getByText('succeeded').waitFor();
      await batchRun('running').click();
      await addEndedRuns(lake, 51);
      await editor.webview.locator('.runs .ag-row', { hasText: 'Merge' }).first().waitFor();
      assert.equal(await editor.webview.locator('.details h2').textContent(), 'Batch nightly');
      await editor.screenshotThemes('monitor running');
      await confirmInMonitor('Abort');
      await editor.webview.getByRole('button', { name: 'Restart' }).waitFor();
    } finally {
      await gate.open();
    }
    assert.notEqual((await cli.done).code, 0);
    await lake.query(`delete from _tidemark.runs where kind = 'merge'`);
    await confirmInMonitor('Restart');
    await batchRun('succeeded').getByText('30 inserted').waitFor();
    assert.equal(await lake.value('select count(*) from shop.orders'), '30');
    await editor.webview.locator('.runs .ag-row-selected', { hasText: 'succeeded' }).first().waitFor();
    await batchRun('aborted').click();
    await step('load shop').getByText('aborted').waitFor();
    assert.equal(await editor.webview.getByRole('button', { name: 'Restart' }).isVisible(), false);
    await editor.page.keyboard.press('ArrowUp');
    await editor.webview.locator('.details h2', { hasNotText: /^Batch nightly$/ }).waitFor();
  });

  it('lists workspaces and batches, and runs a batch once it is confirmed', async () => {
    await editor.command('Notifications: Clear All Notifications');
    await editor.page.getByRole('button', { name: 'Workspaces and Batches Section' }).click();
    await editor.treeItem('nightly').getByText('0 2 * * * · next').waitFor();
    await editor.treeAction('nightly', 'Run Batch');
    await editor.dialog('2. load shop').waitFor();
    await editor.confirm('Run Batch');
    assert.match(await editor.outcomeOf('Batch nightly'), /succeeded: 2 steps/);
    await editor.expand('qa');
    await editor.expand('sandbox');
    await editor.treeItem('orders').getByText('id < 10').waitFor();
    await editor.theme('light');
    await editor.screenshot('monitor and workspaces');
  });

  it('keeps the history in view while a batch holds an embedded target, and steers it by commands', async () => {
    writeFiles(editor.folder, { '.env.local': 'LAKE=embedded:lake\n' });
    assert.equal((await startCli(editor.folder, ['load', '--env', 'local']).done).code, 0);
    await editor.statusItem('default').click();
    await editor.pick('local');
    await editor.webview.getByText('Environment local').waitFor();
    const gate = await Gate.close(shop);
    const cli = startCli(editor.folder, ['batch', 'run', 'nightly', '--env', 'local']);
    try {
      await gate.reached();
      await batchRun('running').waitFor();
      await editor.webview.locator('.runs .ag-row', { hasText: '1 object, 30 rows read, 30 inserted' }).waitFor();
      await editor.screenshot('monitor on an embedded target');
      await editor.command('Tidemark: Abort Run...');
      await editor.pick('Batch nightly');
      await editor.confirm('Abort');
      assert.notEqual((await cli.done).code, 0);
    } finally {
      await gate.open();
    }
    await batchRun('aborted').waitFor();
    await editor.command('Tidemark: Refresh Runs');
    await editor.treeAction('Batch nightly', 'Restart Batch...');
    await editor.confirm('Restart');
    assert.match(await editor.outcomeOf('Batch nightly'), /succeeded.*Environment local/);
  });
});
