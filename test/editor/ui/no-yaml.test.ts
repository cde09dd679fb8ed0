import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { startPostgres, type Database } from '../../support/postgres';
import { until } from '../../support/until';

/** Each test goes on from the one before. None types YAML. */
describe('from an empty folder, by screens alone', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let server: Awaited<ReturnType<typeof startPostgres>>;
  let source: Database, lake: Database;
  let certificate: string;

  const title = (text: string) => editor.page.locator('.quick-input-title', { hasText: new RegExp(`${text}$`) });
  const cell = (object: string, column: string) =>
    editor.webview.locator(`.objects [row-id$="${object}"] [col-id="${column}"]`);

  /** Chooses in the list whose title ends so. It is searched first, as a long list draws only what is in view. */
  async function choose(list: string, label: string) {
    await title(list).waitFor();
    await editor.page.locator('.quick-input-box input').fill(label);
    await editor.page
      .locator('.quick-input-list .label-name', { hasText: new RegExp(`^\\s*${label}$`) })
      .first()
      .click();
  }

  async function tick(list: string, ...labels: string[]) {
    await title(list).waitFor();
    for (const label of labels) await editor.pick(label);
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  }

  async function type(list: string, key: string, text: string) {
    await choose(list, key);
    await editor.answer(`› ${key}`, text);
  }

  async function dismiss(list: string) {
    await title(list).waitFor();
    await editor.page.locator('.quick-input-box input').press('Escape');
    await title(list).waitFor({ state: 'hidden' });
  }

  before(async () => {
    server = await startPostgres();
    [source, lake] = [await server.createDatabase(), await server.createDatabase()];
    await source.query(`create table customers (id int primary key, email text);
      create table orders (id int primary key, customer_id int references customers);
      create table events (event_id text not null, updated_at timestamptz not null default now());
      insert into customers values (1, 'ann@shop.test'), (2, 'bo@shop.test');
      insert into orders values (1, 1), (2, 2); insert into events values ('a'), ('b'); analyze`);
    await lake.query('create schema sap; create table sap.items (id int, at timestamptz, op text)');
    const data = String(await server.admin.value('show data_directory'));
    const key = join(data, 'server.key');
    certificate = join(data, 'server.crt');
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
    const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
    execFileSync('openssl', [...request, ...names, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
    for (const file of [key, certificate]) chownSync(file, statSync(data).uid, statSync(data).gid);
    await server.admin.query('alter system set ssl = on');
    await server.admin.query('select pg_reload_conf()');
    editor = await openWorkbench();
    await editor.showTidemark();
  });
  after(async () => {
    await editor?.close();
    await server?.remove();
  });

  it('leaves nothing behind when a password is refused and the wizard is cancelled', async () => {
    await editor.command('Tidemark: Add Connection...');
    await editor.pick('PostgreSQL URL');
    await editor.answer('Name', 'shop');
    await editor.answer('URL', `postgres://postgres:wrong@127.0.0.1:${source.port}/${source.name}`);
    await editor.notification(/password/).waitFor();
    await dismiss('could not connect');
    await editor.takeNotification(/password/);
    assert.deepEqual(readdirSync(editor.folder), []);
  });

  it('connects with TLS once the certificate is trusted', async () => {
    const url = (database: Database) =>
      `postgres://postgres:${encodeURIComponent(server.login.password)}@127.0.0.1:${database.port}/${database.name}`;
    await editor.command('Tidemark: Add Connection...');
    await editor.pick('PostgreSQL URL');
    await editor.answer('Name', 'shop');
    await editor.answer('URL', `${url(source)}?sslmode=verify-full&sslrootcert=system`);
    await editor.notification(/certificate/).waitFor();
    await editor.pick('URL');
    await editor.answer('URL', `${url(source)}?sslmode=verify-full&sslrootcert=${certificate}`);
    await editor.pick('Read from it');
    await editor.notificationAction('Added shop', 'Add Another Connection');
    await editor.pick('PostgreSQL URL');
    await editor.answer('Name', 'lake');
    await editor.answer('URL', url(lake));
    await editor.pick('Load into it');
    await editor.takeNotification('Added lake');
    assert.match(editor.catalog, /SHOP_PASSWORD.*sslmode=verify-full/);
  });

  it('leaves nothing behind when Add Source or Add Replication is cancelled', async () => {
    const before = editor.catalog;
    await editor.command('Tidemark: Add Source...');
    await choose('Add Source', 'shop');
    await editor.answer('Add Source: Name');
    await dismiss('Objects');
    await editor.command('Tidemark: Add Replication...');
    await editor.answer('Name', 'sap');
    await editor.answer('Staging Schema', 'spa');
    await editor.page.locator('.quick-input-message', { hasText: 'no table in a schema "spa"' }).waitFor();
    await editor.answer('Staging Schema', 'sap');
    await dismiss('Add Staging Tables');
    assert.equal(editor.catalog, before);
    assert.ok(!existsSync(join(editor.folder, 'metadata')));
  });

  it('adds a source, accepts the suggested strategies and loads', async () => {
    await editor.command('Tidemark: Add Source...');
    await choose('Add Source', 'shop');
    await editor.answer('Add Source: Name');
    await tick('Objects', 'public.customers', 'public.events', 'public.orders');
    await editor.takeNotification('Added the source');
    await editor.command('Tidemark: Suggest Strategies...');
    await tick('Apply the advice');
    await editor.takeNotification('Changed the settings');
    await editor.command('Tidemark: Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded: 3 objects/);
  });

  it('adds a check, a freshness and a rejection threshold, in one write', async () => {
    const before = editor.catalog;
    await editor.treeMenu('public.customers', 'Add Check...');
    await choose('checks › 1', 'notNull');
    await tick('notNull', 'email');
    await choose('checks › 1', 'Back');
    await type('public.customers', 'freshness', '1d');
    await type('public.customers', 'rejectionThreshold', '5');
    await title('public.customers').waitFor();
    await editor.screenshot('edit settings');
    assert.equal(editor.catalog, before);
    await choose('public.customers', 'Apply');
    await editor.saved(/notNull: \[email\][^]*freshness: 1d[^]*rejectionThreshold: 5/);
  });

  it('makes a masked subset from the empty view', async () => {
    await editor.page.getByRole('button', { name: 'Workspaces and Batches Section' }).click();
    await editor.page.locator('.welcome-view').getByRole('button', { name: 'Add Workspace' }).click();
    await editor.answer('Add Workspace: Name', 'qa');
    await choose('Workspace qa', 'schemas');
    await choose('schemas', 'Add...');
    await editor.answer('schemas: Name', 'sandbox');
    await choose('sandbox', 'Add...');
    await choose('sandbox: Name', 'shop');
    await tick('› shop', 'customers', 'orders');
    await choose('sandbox', 'Back');
    await choose('schemas', 'Back');
    await choose('Workspace qa', 'tableFilters');
    await choose('tableFilters', 'Add...');
    await type('tableFilters › 1', 'filter', 'id = 1');
    await choose('tableFilters › 1', 'tables');
    await tick('› tables', 'orders');
    await choose('tableFilters › 1', 'Back');
    await choose('tableFilters', 'Back');
    await choose('Workspace qa', 'masks');
    await choose('masks', 'Add...');
    await choose('masks: Name', 'customers.email');
    await choose('customers.email', 'email');
    await choose('masks', 'Apply');
    await editor.answer('Masks: Secret', 'sixteen characters or more');
    await editor.takeNotification('Stored MASK_SECRET');
    assert.doesNotMatch(editor.catalog, /sixteen/);
  });

  it('puts it all in a scheduled batch, and runs that', async () => {
    await editor.command('Tidemark: Add Batch...');
    await editor.answer('Add Batch: Name', 'nightly');
    await choose('steps › 1', 'load');
    await tick('› load', 'shop');
    await choose('steps › 1', 'Apply');
    await editor.treeMenu('nightly', 'Add Step...');
    await choose('steps › 2', 'populate');
    await choose('› populate', 'qa');
    await choose('steps › 2', 'Apply');
    await editor.saved(/populate: qa/);
    await editor.treeMenu('nightly', 'Set Schedule...');
    await editor.pick('0 2 * * *');
    await editor.treeItem('nightly').getByText('next').waitFor();
    await editor.treeAction('nightly', 'Run Batch');
    await editor.confirm('Run Batch');
    assert.match(await editor.outcomeOf('Batch nightly'), /succeeded/);
    const [[id, email], ...others] = await lake.query('select id, email from sandbox.customers');
    assert.deepEqual([id, others], ['1', []]);
    assert.match(String(email), /@example\.com$/);
  });

  // What follows starts from the catalog that is now loaded, masked and scheduled.
  it('shows it all in the Overview and in Lineage', async () => {
    await editor.command('Tidemark: Open Overview');
    for (const name of ['shop.public.customers', 'nightly'])
      await editor.webview.locator('.ag-row', { hasText: name }).getByText('ok', { exact: true }).waitFor();
    await editor.webview.getByRole('region', { name: 'Next runs' }).getByText('nightly, in').first().waitFor();
    await editor.closeEditors();
    await editor.treeMenu('public.customers', 'Show Lineage');
    await editor.press('email');
    await editor.webview.locator('.node', { hasText: 'sandbox.customers' }).getByText('masked: email').waitFor();
    await editor.closeEditors();
  });

  describe('and then', () => {
    afterEach(async () => {
      await editor.page.keyboard.press('Escape');
    });

    it("says what a removal leaves, and keeps a notification's URL out of the file", async () => {
      await editor.treeMenu('qa', 'Remove...');
      await editor.dialog(/used by: batch nightly[^]*sandbox stay/).waitFor();
      await editor.screenshot('remove');
      await editor.confirm('Cancel');
      await editor.command('Tidemark: Add Notification...');
      await editor.answer('Name', 'team');
      await type('Notification team', 'webhook', `http://127.0.0.1:${server.port}/hidden`);
      await choose('Notification team', 'Apply');
      await editor.takeNotification('Stored TEAM_WEBHOOK');
      assert.doesNotMatch(editor.catalog, /hidden/);
      await editor.expand('Notifications');
      await editor.treeMenu('team', 'Remove...');
      await editor.dialog('TEAM_WEBHOOK is removed too').waitFor();
      await editor.confirm('Remove');
      await until('the entry to go', () => !editor.catalog.includes('team'));
      // A click that comes while the tree is drawn anew is lost.
      await editor.treeItem('Notifications').waitFor({ state: 'detached' });
    });

    it('changes a connection, and keeps its variable', async () => {
      await editor.expand('Connections');
      await editor.treeAction('lake', 'Change Connection...');
      await editor.pick('PostgreSQL URL');
      await editor.answer('URL', `postgres://postgres@127.0.0.1:${lake.port}/${lake.name}?sslmode=require`);
      await editor.answer('Password', server.login.password);
      await editor.confirm('Apply');
      await editor.saved(/LAKE_PASSWORD\}.*sslmode=require/);
      await editor.expand('Connections');
    });

    it('adds a query and a template', async () => {
      await editor.command('Tidemark: Add Query...');
      await editor.answer('Name', 'totals');
      await editor.answer('› sql', 'select count(*) as orders from public.orders');
      await choose('Query totals', 'Apply');
      await editor.treeItem('totals').getByText('new').waitFor();
      await editor.command('Tidemark: Add Template...');
      await editor.answer('Name', 'lenient');
      await type('Template lenient', 'rejectionThreshold', 'unlimited');
      await choose('Template lenient', 'Apply');
      await editor.treeItem('lenient').waitFor();
    });

    it('holds a change of a flag back until Apply', async () => {
      const replication = '{ candidateKey: id, timestampField: at, changeField: op, tables: { items: {} } }';
      writeFiles(editor.folder, { 'sap.catalog.yaml': `replications:\n  sap: ${replication}\n` });
      await editor.treeAction('sap', 'Open Replication Settings');
      await editor.field('Delete flag').getByRole('textbox').fill('X');
      await editor.field('Delete flag').getByRole('textbox').press('Enter');
      await editor.webview.getByText('may rebuild sap.items_merge').waitFor();
      await editor.screenshot('replication pending');
      await editor.press('Discard');
      await until(
        'the old flag',
        async () => (await editor.field('Delete flag').getByRole('textbox').inputValue()) === '',
      );
      await editor.closeEditors();
    });

    it('changes only the ticked rows of the grid, and asks before a history ends', async () => {
      await editor.command('Tidemark: Open Metadata Catalog');
      await cell('orders', 'mergeStrategy').click();
      await editor.pick('history');
      await editor.saved(/mergeStrategy: history/);
      await cell('customers', 'ag-Grid-SelectionColumn').getByRole('checkbox').click();
      await editor.webview.getByRole('status').filter({ hasText: '1 selected' }).waitFor();
      await cell('orders', 'mergeStrategy').click();
      await editor.pick('full');
      await editor.dialog('history of shop.orders ends').waitFor();
      await editor.confirm('Cancel');
      assert.match(editor.catalog, /mergeStrategy: history/);
    });

    it("keeps the grid's count and problems in view in a narrow window", async () => {
      await cell('customers', 'mergeStrategy').click();
      await editor.pick('incremental');
      for (const width of [1100, 1500]) {
        await editor.page.setViewportSize({ width, height: 900 });
        await until('Problems to be in view', async () => {
          const box = await cell('customers', 'problems').boundingBox();
          return box && box.x + box.width <= width && box.x + box.width > width - 60;
        });
        assert.ok(await editor.webview.locator('.count').evaluate((it) => it.scrollWidth <= it.clientWidth));
        await editor.screenshot(`grid at ${width}`);
      }
      await editor.closeEditors();
    });

    it("adds a set of files, and shows no file another's option", async () => {
      writeFiles(editor.folder, {
        'drops/a.csv': 'id,name\n1,x\n',
        'drops/b.csv': 'id,name\n2,y\n',
        'drops/day_1.csv': 'id,name\n3,z\n',
        'with-drops.catalog.yaml':
          'connections:\n  drops: files:drops\nsources:\n  drops:\n    objects: { a: {}, b: {} }\n',
      });
      await editor.treeMenu('drops', 'Add Set of Files...');
      await editor.answer('Name', 'days');
      await choose('› files', 'Type a Value...');
      await editor.page.locator('.quick-input-message', { hasText: 'all files that match' }).waitFor();
      await editor.answer('› files', 'day_*.csv');
      await choose('Set of Files days', 'Apply');
      await editor.treeItem('drops').getByText('3 of').waitFor();
      // The grid draws only the columns that are in view.
      await editor.page.setViewportSize({ width: 2400, height: 900 });
      await editor.command('Tidemark: Open Metadata Catalog');
      await cell('drops.days', 'label').waitFor();
      await cell('drops.a', 'fields').click();
      const option = editor.webview.locator('.options .form-field', { hasText: 'nullValues' }).getByRole('textbox');
      await option.fill('none');
      await cell('drops.b', 'label').click();
      await editor.webview.locator('.details .toolbar').getByText('b', { exact: true }).waitFor();
      assert.equal(await option.inputValue(), '');
      await cell('drops.a', 'label').click();
      await until("the first file's option", async () => (await option.inputValue()) === 'none');
    });
  });
});
