import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { openWorkbench } from '../../support/editor';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';
import { until } from '../../support/until';

/** Each test goes on from the one before. */
describe('a newcomer with a server', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let password: string;
  let source: Database, lake: Database;
  const checkbox = (label: string) => editor.treeItem(label).getByRole('checkbox');

  before(async () => {
    const server = await sharedPostgres();
    password = server.login.password;
    [source, lake] = [await server.createDatabase(), await server.createDatabase()];
    await source.query(`create table orders (id int primary key, card text); create table notes (id int primary key);
      insert into orders values (1, 'a'), (2, 'b')`);
    editor = await openWorkbench();
  });
  after(async () => {
    await editor?.close();
    await removeSharedPostgres();
  });

  it('is told of a wrong password, and nothing is written', async () => {
    await editor.showTidemark();
    const button = editor.page.locator('.welcome-view').getByRole('button', { name: 'Add Connection' });
    await button.waitFor();
    await editor.screenshot('welcome');
    await button.click();
    await editor.pick('PostgreSQL');
    const answers = { Name: 'shop', Host: '127.0.0.1', Port: source.port, Database: source.name, User: 'postgres' };
    for (const [title, text] of Object.entries(answers)) await editor.answer(title, String(text));
    await editor.answer('Password', 'wrong');
    await editor.notification(/password/).waitFor();
    await editor.screenshot('wrong password');
    assert.deepEqual(readdirSync(editor.folder), []);
  });

  it('corrects it, and gets a catalog that holds a variable in its place', async () => {
    await editor.pick('Password');
    await editor.answer('Password', password);
    await editor.pick('Read from it');
    await editor.notification('set SHOP_PASSWORD').waitFor();
    assert.ok(editor.catalog.includes(`postgres://postgres:\${SHOP_PASSWORD}@127.0.0.1:${source.port}/${source.name}`));
  });

  it('adds the target from a URL, whose password stays out of the file', async () => {
    await editor.notificationAction('Added shop', 'Add Another Connection');
    await editor.pick('PostgreSQL URL');
    await editor.answer('Name', 'lake');
    await editor.answer(
      'URL',
      `postgres://postgres:${encodeURIComponent(password)}@127.0.0.1:${lake.port}/${lake.name}`,
    );
    await editor.pick('Load into it');
    await editor.notification('Added lake').waitFor();
    assert.match(editor.catalog, /^target: lake$/m);
    assert.ok(editor.catalog.includes(`postgres:\${LAKE_PASSWORD}@127.0.0.1:${lake.port}/${lake.name}`));
  });

  it('picks a table and loads it', async () => {
    await editor.notificationAction('Added lake', 'Add Source');
    await editor.pick('shop');
    await editor.answer('Add Source: Name');
    await editor.pick('public.orders');
    await editor.screenshot('add source');
    await editor.answer('Objects');
    await editor.notificationAction('Added the source', 'Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded: 1 object/);
    assert.match(editor.catalog, /\nsources:\n {2}shop:\n {4}objects:\n {6}public.orders:.*\n$/);
    assert.deepEqual((await lake.query('select card from shop.orders order by id')).flat(), ['a', 'b']);
  });

  it('sees the load among the runs', async () => {
    await editor.treeItem('Load').click();
    assert.match(await editor.treeItem('shop.public.orders').innerText(), /2 rows read, 2 inserted/);
  });

  it('switches an object on and a field off with check boxes, which saves the file', async () => {
    await checkbox('public.notes').click();
    await until('the object to be saved', () => editor.catalog.includes('public.notes'));
    await editor.treeItem('shop').filter({ hasText: '2 of 2' }).waitFor();
    await editor.expand('public.orders');
    await checkbox('card').click();
    await editor.saved(/card:.*false/);
    await editor.treeItem('card').filter({ hasText: 'disabled' }).waitFor();
    await editor.screenshot('views');
    assert.match(editor.catalog, /^# Give a connection/);
  });

  it('runs a query on the target', async () => {
    await editor.command('Tidemark: Run Query...');
    await editor.pick('lake');
    await editor.answer('SQL', "select 'total ' || count(*) from shop.orders");
    await editor.page.locator('.panel .view-line', { hasText: /total\s2/ }).waitFor();
  });
});
