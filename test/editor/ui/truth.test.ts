import assert from 'node:assert/strict';
import { startCli } from '../../support/cli';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { addEndedRuns } from '../../support/many-runs';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';

const CATALOG = `connections:
  shop: \${SHOP}
  lake: \${LAKE}
target: lake
sources:
  shop:
    objects:
      public.a: { checks: [{ condition: id > 1, severity: warning }] }
      public.b: {}
      public.c: { where: size > 0 }
      public.slow: {}
workspaces:
  qa:
    schemas:
      sandbox:
        shop: [a, b]
replications:
  sap:
    timestampField: at
    changeField: op
    mergePeriod: 1h
    tables:
      orders: { candidateKey: [id] }
batches:
  greet:
    steps:
      - run: [echo, hello from the step]
`;

const FILL = 'insert into a select generate_series(1, 30); insert into b select generate_series(1, 30);';

describe('screens that tell the truth', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let shop: Database;
  let lake: Database;

  const cli = (...args: string[]) => startCli(editor.folder, args).done;
  const run = (text: string) => editor.webview.locator('.runs .ag-row', { hasText: text }).first();
  const shows = (text: string | RegExp) => editor.webview.getByText(text).first().waitFor();
  const side = (text: string | RegExp) =>
    editor.page.locator('.sidebar').getByRole('treeitem').filter({ hasText: text });
  const useTarget = (url: string) => writeFiles(editor.folder, { '.env': `SHOP=${shop.url}\nLAKE=${url}\n` });

  async function choose(at: number, option: string) {
    const list = editor.webview.locator('.filters vscode-single-select').nth(at);
    await list.click();
    await list.getByRole('option', { name: option, exact: true }).click();
  }

  before(async () => {
    const postgres = await sharedPostgres();
    [shop, lake] = [await postgres.createDatabase(), await postgres.createDatabase()];
    await shop.query(`${GATE_FUNCTION} create view slow as select 1 as id where gate();
      create table a (id int primary key); create table b (id int primary key); ${FILL}
      create table c (id int primary key, size int); insert into c values (1, 1)`);
    await lake.query(`create schema sap; create table sap.orders (id int, at timestamptz, op text)`);
    editor = await openWorkbench({ 'main.catalog.yaml': CATALOG, '.env': `SHOP=${shop.url}\nLAKE=${lake.url}\n` });
    await editor.statusItem('Controller: off').waitFor();
    await editor.showTidemark();
  });
  afterEach(() => editor.command('Notifications: Clear All Notifications'));
  after(async () => {
    await editor?.close();
    await removeSharedPostgres();
  });

  it("shows the command line's runs unasked, with failed checks and a program's output", async () => {
    await editor.command('Tidemark: Open Monitor');
    await shows('No runs yet');
    assert.equal((await cli('load')).code, 0);
    await run('1 failed check').waitFor();
    await side('1 failed check').waitFor();
    await cli('batch', 'run', 'greet');
    await shows('hello from the step');
    await editor.screenshot('truth output');
  });

  it('tables a dry run in the future tense, with its SQL on request', async () => {
    await shop.query('insert into a values (31)');
    await editor.command('Tidemark: Load with Options...');
    await editor.pick('Dry run');
    await editor.answer('Load in environment');
    await editor.notification(/2 to insert.*Nothing was changed/).waitFor();
    await shows('To Insert');
    await editor.screenshot('truth dry run');
    await editor.press('Show SQL');
    await editor.line('shop.public.a').first().waitFor();
    await editor.command('View: Revert and Close Editor');
  });

  it('empties the Differences tab once a verify finds none', async () => {
    await editor.command('Tidemark: Verify');
    await shows('only in the source');
    await cli('load');
    await editor.command('Tidemark: Verify');
    await shows(/ 0 differences/);
    await shows('No rows');
  });

  it('counts and names both tables that trip the brake, and releases both', async () => {
    await shop.query('delete from a; delete from b');
    await editor.command('Tidemark: Load');
    await editor.notificationAction(/2 of 4 objects failed.*shop.public.a, shop.public.b/, 'Show Failures');
    await shows('Rows 1 to 2 of 2');
    await editor.command('Tidemark: Load');
    await editor.notification('Load failed').waitFor();
    await editor.screenshot('truth failures');
    await editor.notificationAction('Load failed', 'Load with Options...');
    await editor.pick('Allow deletes');
    await editor.answer('Load 2 objects');
    await editor.confirm('Allow Deletes');
    assert.match(await editor.outcomeOf('Load'), /succeeded: 2 objects.*61 deleted/);
  });

  it('names the workspace, and the table that broke its threshold', async () => {
    await shop.query(FILL);
    await cli('load');
    await cli('populate', 'qa');
    await lake.query('delete from sandbox.b; alter table sandbox.b add check (id < 30)');
    await editor.command('Tidemark: Open Monitor');
    await cli('populate', 'qa');
    await run('1 rolled back').getByText('Populate qa').waitFor();
    await shows('"Show Rejects" lists');
    await editor.screenshot('truth population');
  });

  it('pages and filters through 10,000 runs', async () => {
    await editor.command('Tidemark: Open Monitor');
    await addEndedRuns(lake, 10_000 - Number(await lake.value('select count(*) from _tidemark.runs')));
    await shows('Runs 1 to 100 of 10,000');
    await editor.press('Next Page');
    await shows('Runs 101 to 200 of 10,000');
    await editor.press('Oldest Runs');
    await shows('Runs 9,901 to 10,000 of 10,000');
    await editor.webview.locator('.filters').getByRole('textbox', { name: 'Name' }).fill('GREET');
    await shows('Runs 1 to 2 of 2');
    await choose(1, 'Batch');
    await shows('Runs 1 to 1 of 1');
    await editor.screenshotThemes('truth filters');
    await choose(0, 'failed');
    await shows('No run matches');
    await editor.closeEditors();
  });

  it('leads from a renamed column to its mark, which outlasts a second extraction', async () => {
    await shop.query('alter table c rename size to bulk');
    await editor.openFile('main.catalog.yaml');
    await editor.command('Tidemark: Load');
    await editor.notificationAction('was renamed to', 'Extract Metadata');
    await editor.takeNotification('Extract succeeded');
    await cli('extract');
    assert.match((await cli('check')).stdout, /`size` was renamed to `bulk`/);
    await editor.closeEditors();
    await editor.openFile('main.catalog.yaml');
    await editor.squiggles.first().waitFor();
    await editor.closeEditors();
  });

  it('forgets the failures of a mistyped connection once it is corrected, and counts records as they arrive', async () => {
    await cli('merge');
    useTarget(`${lake.url.replace(lake.name, 'mistyped')}`);
    await side('mistyped').waitFor();
    await editor.statusItem('Controller: off').click();
    await editor.statusItem('failing').waitFor();
    useTarget(lake.url);
    await side('mistyped').waitFor({ state: 'detached' });
    await editor.statusItem('failing').waitFor({ state: 'detached' });
    await editor.statusItem('Controller: on').waitFor();
    await side('up to date').waitFor();
    await lake.query(
      `insert into sap.orders select id, now(), 'I' from generate_series(1, 12) id; select pg_stat_force_next_flush()`,
    );
    await side('12 waiting').waitFor();
  });

  it("shows the controller's batch while it runs, and asks before it aborts it", async () => {
    const gate = await Gate.close(shop);
    try {
      if (await editor.statusItem('Controller: on').isVisible()) await editor.statusItem('Controller: on').click();
      const late = 'batches:\n  late:\n    schedule: 2020-01-01T00:00:00\n    steps: [{ load: shop.slow }]\n';
      writeFiles(editor.folder, { 'more.catalog.yaml': late });
      await editor.statusItem('Controller: off').click();
      await gate.reached();
      await side(/Batch late.*0 of 1 step done/).waitFor();
      await editor.statusItem('Controller: on').click();
      await editor.dialog('abort the batch late').waitFor();
      await editor.screenshot('truth stopping');
      await editor.confirm('Stop and Abort');
      await side(/Batch late.*1 aborted/).waitFor();
    } finally {
      await gate.open();
    }
  });

  it('lets go of the target once nothing is showing, and has ticked the walkthrough', async () => {
    await editor.closeEditors();
    await editor.command('View: Toggle Primary Side Bar Visibility');
    await disconnected(lake);
    await editor.command('Welcome: Open Walkthrough...');
    await editor.pick('Get Started with Tidemark');
    for (const step of ['connect', 'source', 'load']) {
      await editor.page.locator(`.getting-started-step [data-done-step-id$="#${step}"].complete`).waitFor();
    }
  });
});
