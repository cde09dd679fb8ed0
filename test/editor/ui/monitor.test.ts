import assert from 'node:assert/strict';
import { startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import type { Workbench } from '../../support/editor-workbench';
import { Gate, GATE_FUNCTION } from '../../support/gate';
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
    await editor.page.locator('.monaco-dialog-box', { hasText: 'Environment default, target lake' }).waitFor();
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

  it('follows a batch from the command line in the Monitor, aborts it and restarts it', async () => {
    await editor.command('Tidemark: Open Monitor');
    await editor.webview.getByText('No runs yet').waitFor();
    const gate = await Gate.close(shop);
    const cli = startCli(editor.folder, ['batch', 'run', 'nightly']);
    try {
      await batchRun('running').waitFor();
      await gate.reached();
      await step('extract shop').getByText('succeeded').waitFor();
      await editor.screenshot('monitor running');
      await confirmInMonitor('Abort');
      await batchRun('aborted').waitFor();
    } finally {
      await gate.open();
    }
    assert.notEqual((await cli.done).code, 0);
    await confirmInMonitor('Restart');
    await batchRun('succeeded').getByText('30 inserted').waitFor();
    assert.equal(await lake.value('select count(*) from shop.orders'), '30');
  });

  it('lists workspaces and batches, and runs a batch once it is confirmed', async () => {
    await editor.command('Notifications: Clear All Notifications');
    await editor.page.getByRole('button', { name: 'Workspaces and Batches Section' }).click();
    await editor.treeItem('nightly').getByText('0 2 * * * · next').waitFor();
    await editor.treeAction('nightly', 'Run Batch');
    await editor.page.locator('.monaco-dialog-box', { hasText: '2. load shop' }).waitFor();
    await editor.confirm('Run Batch');
    assert.match(await editor.takeNotification(/Batch nightly (succeeded|failed)/), /succeeded: 2 steps/);
    await editor.expand('qa');
    await editor.expand('sandbox');
    await editor.treeItem('orders').getByText('id < 10').waitFor();
    await editor.theme('light');
    await editor.screenshot('monitor and workspaces');
  });
});
