import assert from 'node:assert/strict';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { openWorkbench } from '../../support/editor';
import type { Workbench } from '../../support/editor-workbench';
import { startMariaDb, type MariaDbServer } from '../../support/mariadb';
import { removeSharedPostgres, sharedPostgres, type Database } from '../../support/postgres';

describe('adding other kinds of source', function () {
  this.timeout(400_000);
  let editor: Workbench;
  let lake: Database;
  let mariaDb: MariaDbServer;

  async function addAndLoad(connection: string, object: string) {
    await editor.notificationAction(`Added ${connection}`, 'Add Source');
    await editor.pick(connection);
    await editor.answer('Add Source: Name');
    await editor.pick(object);
    await editor.screenshot(`objects of ${connection}`);
    await editor.answer('Objects');
    await editor.notificationAction('Added the source', 'Load');
    assert.match(await editor.outcomeOf('Load'), /succeeded: 1 object/);
  }

  before(async () => {
    [lake, mariaDb] = await Promise.all([sharedPostgres().then((it) => it.createDatabase()), startMariaDb()]);
    editor = await openWorkbench({
      'main.catalog.yaml': 'connections:\n  lake: ${LAKE}\ntarget: lake\n',
      '.env': `LAKE=${lake.url}\n`,
    });
    await editor.statusItem('default').waitFor();
  });
  after(async () => {
    await editor?.close();
    mariaDb?.remove();
    await removeSharedPostgres();
  });

  it('loads from MariaDB once a misspelt database is corrected', async () => {
    const { name, session } = await mariaDb.createDatabase();
    await session.query('create table invoices (id int primary key, total decimal(8, 2))');
    await session.query('insert into invoices values (1, 9.90)');
    await editor.command('Tidemark: Add Connection...');
    await editor.pick('MySQL or MariaDB');
    const { user: User, password: Password } = mariaDb.login;
    const answers = { Name: 'billing', Host: '127.0.0.1', Port: mariaDb.port, Database: 'biling', User, Password };
    for (const [title, text] of Object.entries(answers)) await editor.answer(title, String(text));
    await editor.notification('biling').waitFor();
    await editor.screenshot('unknown database');
    await editor.pick('Database');
    await editor.answer('Database', name);
    await addAndLoad('billing', 'invoices');
    assert.ok(editor.catalog.includes(`mysql://${User}:\${BILLING_PASSWORD}@127.0.0.1:${mariaDb.port}/${name}`));
    assert.equal(await lake.value('select total from billing.invoices'), '9.90');
  });

  it('loads from a SQLite file, which is kept as a relative path', async () => {
    const file = new sqlite.Database(join(editor.folder, 'old shop.db'));
    file.exec("create table notes (id integer primary key, note text); insert into notes values (1, 'naïve')");
    file.close();
    await editor.command('Tidemark: Add Connection...');
    await editor.pick('SQLite');
    await editor.answer('Name', 'legacy');
    await editor.pick('old shop.db');
    await addAndLoad('legacy', 'notes');
    assert.match(editor.catalog, /^ {2}legacy: sqlite:old shop\.db$/m);
    assert.equal(await lake.value('select note from legacy.notes'), 'naïve');
  });
});
