import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { changes, createProject, objectNamed } from '../support/project';
import { until } from '../support/until';
import { WindowsFolder } from './wine';

const SERVERS =
  "connections: { shop: '${SHOP_URL}', lake: '${LAKE_URL}' }\ntarget: lake\nsettings: { levels: { lockToManaged: false } }\n";
const TABLE = "create table t (id integer primary key, v text); insert into t values (1, 'é'), (2, 'b');";

function profileOf(folder: WindowsFolder): string {
  return `C:\\users\\${readdirSync(folder.local('C:\\users')).find((name) => name !== 'Public')}`;
}

describe('files under Wine', () => {
  it('are found by drive letters, backslashes and globs, in names with spaces and accents', async () => {
    const project = await createProject();
    const folder = new WindowsFolder('C:\\Zoë Müller\\my lake 湖', project.env);
    folder.write('D:\\daily drops\\año 1\\sales a.csv', 'id,v\n1,é\n');
    folder.write('D:\\daily drops\\año 2\\sales b.csv', 'id,v\n2,"two\nlines"\n');
    folder.write('sql\\q.sql', 'select id\nfrom t -- all\n');
    folder.write('.env', 'OLD=sqlite:old données\\shop.db\n');
    folder.write('old données\\readme', '');
    execFileSync('sqlite3', [folder.local('old données\\shop.db'), TABLE]);
    folder.write(
      'main.catalog.yaml',
      String.raw`${'\uFEFF'}connections:
  lake: ${'${LAKE_URL}'}
  drops: csv:D:\daily drops
  old: ${'${OLD}'}
target: lake
sources:
  drops:
    objects:
      sales: { mergeStrategy: incremental, candidateKey: id, options: { files: '**/sales *.csv' } }
  aux:
    connection: old
    objects:
      t:
      q: { sqlFile: sql\q.sql, candidateKey: id }
`,
    );
    const first = await folder.json('load');
    assert.deepEqual(first.objects.map(changes), Array(3).fill({ inserted: 2 }));
    assert.deepEqual(await project.target.query('select _file, v from drops.sales order by id'), [
      ['año 1/sales a.csv', 'é'],
      ['año 2/sales b.csv', 'two\r\nlines'],
    ]);
    assert.deepEqual(readdirSync(folder.local('metadata')).sort(), ['%61ux.json', 'drops.json']);

    const again = await new WindowsFolder('D:\\', project.env).json('load', '-C', 'c:\\zoë müller\\MY LAKE 湖');
    assert.deepEqual(again.objects.map(changes), [{}, {}, {}]);
    assert.equal(objectNamed(again, 'sales').read, 0);
    assert.deepEqual(await project.target.query('select count(distinct catalog) from _tidemark.owners'), [['1']]);
    const temporary = readdirSync(folder.local(`${profileOf(folder)}\\Temp`));
    assert.deepEqual(
      temporary.filter((name) => name.includes('tidemark-')),
      [],
    );
  });

  it('are replaced whole, and kept while another program has them open', async () => {
    const project = await createProject(TABLE);
    const folder = new WindowsFolder('D:\\', project.env);
    folder.write('main.catalog.yaml', `${SERVERS}sources:\n  shop:\n    objects:\n      t: # ours\n`);
    await folder.json('load');
    await project.source.query('create table added (id integer)');
    await folder.json('extract');
    assert.match(folder.read('metadata\\shop.json'), /"name": "added"/);

    folder.write('t ü.csv', 'old\n');
    const holder = folder.node('-e', "fs.openSync('t ü.csv'); console.log('open'); setInterval(() => {}, 1000)");
    await until('the file to be open', () => holder.output().includes('open'));
    const refused = await folder.start('publish', 'shop.t', '--to', 'D:\\t ü.csv').done;
    assert.match(refused.stderr, /Can't replace D:\\t ü\.csv \(EPERM\)\. Close it/);
    assert.equal(folder.read('t ü.csv'), 'old\r\n');
    await holder.kill();
    await folder.json('publish', 'shop.t', '--to', 'D:\\t ü.csv');
    assert.match(folder.read('t ü.csv'), /^1,é/m);

    const edit = await folder.start('level', 'shop.t', 'registered', '--yes').done;
    assert.equal(edit.code, 0, edit.stderr);
    assert.match(folder.read('main.catalog.yaml'), /# ours\r\n +level: registered\r\n$/);
    assert.doesNotMatch(folder.read('main.catalog.yaml'), /[^\r]\n/);
    assert.doesNotMatch(readdirSync(folder.local('.')).join(), /draft|\.tmp/);
  });

  it("give a server's password from pgpass.conf", async () => {
    const project = await createProject();
    const { user, password } = project.server.login;
    const url = project.target.url.replace(`:${password}@`, '@');
    const folder = new WindowsFolder('C:\\password');
    folder.write(`${profileOf(folder)}\\AppData\\Roaming\\postgresql\\pgpass.conf`, `*:*:*:${user}:${password}\n`);
    folder.write('main.catalog.yaml', `connections:\n  lake: ${url}\ntarget: lake\n`);
    assert.deepEqual((await folder.json('query', 'select current_user')).rows, [[user]]);
  });
});
