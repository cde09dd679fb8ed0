import assert from 'node:assert/strict';
import { openWorkbench } from '../../support/editor';
import { writeFiles } from '../../support/editor-files';
import type { Workbench } from '../../support/editor-workbench';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';
import { until } from '../../support/until';

const catalog = (port: number, source: string, where: string) => `
connections:
  shop: postgres://postgres:\${PASSWORD}@127.0.0.1:${port}/${source}
  lake: postgres://postgres:\${PASSWORD}@127.0.0.1:${port}/\${LAKE}
target: lake
sources:
  shop:
    objects:
      public.orders:
        where: ${where}
`;

describe('loading from a server', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let password: string;
  let source: Database, dev: Database, prod: Database;
  const ids = async (target: Database) => (await target.query('select id from shop.orders order by id')).flat();

  before(async () => {
    const server = await sharedPostgres();
    password = server.login.password;
    source = await server.createDatabase();
    dev = await server.createDatabase('dev_lake');
    prod = await server.createDatabase('prod_lake');
    await source.query('create table orders (id int primary key); insert into orders values (1), (2)');
    editor = await openWorkbench({
      'main.catalog.yaml': catalog(server.port, source.name, 'id > 0'),
      '.env': 'LAKE=dev_lake\n',
      '.env.prod': 'LAKE=prod_lake\n',
    });
    await editor.statusItem('default').waitFor();
  });
  after(async () => {
    await editor?.close();
    await removeSharedPostgres();
  });

  it('names a variable that has no value', async () => {
    await editor.command('Tidemark: Load');
    await editor.takeNotification('PASSWORD');
  });

  it('connects with a password from secret storage', async () => {
    await editor.command('Tidemark: Set Secret');
    await editor.pick('PASSWORD');
    await editor.answer('PASSWORD', password);
    await editor.takeNotification('Stored the secret');
    await editor.command('Tidemark: Load');
    const message = await editor.outcomeOf('Load');
    assert.match(message, /succeeded.*Environment default, target lake.*dev_lake/);
    assert.ok(!message.includes(password));
    assert.deepEqual(await ids(dev), ['1', '2']);
  });

  it('loads into the environment that is picked in the status bar', async () => {
    await source.query('insert into orders values (3)');
    await editor.statusItem('default').click();
    await editor.pick('prod');
    await editor.statusItem('prod').waitFor();
    await editor.command('Tidemark: Load');
    assert.match(await editor.outcomeOf('Load'), /Environment prod, target lake.*prod_lake/);
    assert.deepEqual(
      [await ids(dev), await ids(prod)],
      [
        ['1', '2'],
        ['1', '2', '3'],
      ],
    );
  });

  it('changes nothing in a dry run', async () => {
    await source.query('insert into orders values (4)');
    await editor.command('Tidemark: Load with Options...');
    await editor.pick('Dry run');
    await editor.answer('Load in environment prod');
    assert.match(await editor.outcomeOf('Dry run'), /1 to insert/);
    assert.deepEqual(await ids(prod), ['1', '2', '3']);
  });

  it('loads with a parameter that is given for one run', async () => {
    writeFiles(editor.folder, { 'main.catalog.yaml': catalog(source.port, source.name, 'id > $least') });
    await editor.command('Tidemark: Load');
    await editor.notificationAction('$least has no value', 'Load with Options...');
    await editor.pick('Parameters');
    await editor.answer('Load shop.public.orders in environment prod');
    await editor.answer('Parameter', 'least = 9');
    await editor.page.getByText('Given so far: least').waitFor();
    await editor.answer('Parameter');
    await editor.notification('allow deletes').waitFor();
    assert.deepEqual(await ids(prod), ['1', '2', '3']);
    await editor.screenshot('brake');
    await editor.takeNotification('allow deletes');
  });

  it('leaves the target as it was on Cancel', async () => {
    writeFiles(editor.folder, { 'main.catalog.yaml': catalog(source.port, source.name, 'pg_sleep(600) is not null') });
    await editor.command('Tidemark: Load');
    const sleeping = "select 1 from pg_stat_activity where wait_event = 'PgSleep'";
    await until('the read to start', async () => (await source.query(sleeping)).length);
    await editor.screenshot('progress');
    await editor.notificationAction('Loading', 'Cancel');
    await editor.takeNotification('Load was cancelled');
    assert.deepEqual(await ids(prod), ['1', '2', '3']);
  });

  it('leads from the brake on deletes to the option that releases it', async () => {
    writeFiles(editor.folder, { 'main.catalog.yaml': catalog(source.port, source.name, 'id > 9') });
    await editor.command('Tidemark: Load');
    await editor.notificationAction('allow deletes', 'Load with Options...');
    await editor.pick('Allow deletes');
    await editor.answer('Load shop.public.orders in environment prod');
    assert.match(await editor.outcomeOf('Load'), /succeeded.*3 deleted/);
    assert.deepEqual(await ids(prod), []);
  });
});
