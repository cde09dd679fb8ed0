import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../support/project';
import { rows, workbook } from '../../support/workbook';
import { deliver, filesProject } from './fixture';

const set = (settings: object = {}, files = '**/*') => ({
  t: { mergeStrategy: 'incremental', candidateKey: 'id', options: { files }, ...settings },
});
const pathOf = ({ folder }: Project, name: string): string => join(folder, 'drops', name);

async function loadsTo(project: Project, expected: string, read?: number): Promise<void> {
  const report = await project.load();
  assert.equal((await project.rows()).join(' '), expected);
  if (read !== undefined) assert.equal(report.read, read);
}

async function verifies(project: Project): Promise<void> {
  const { code, stdout, stderr } = await project.run('verify');
  assert.equal(code, 0, stdout + stderr);
}

describe('a set whose files change', () => {
  it("brings an earlier file's row forward, and reads no other file without need", async () => {
    const project = await filesProject({ '01.csv': 'id,v\n1,jan\n', '02.csv': 'id,v\n1,feb\n2,feb\n' }, set());
    await project.load();
    deliver(project, { '02.csv': 'id,v\n2,feb\n' });
    await loadsTo(project, '1,jan 2,feb');
    await verifies(project);
    deliver(project, { '00.csv': 'id,v\n1,dec\n', '03.csv': 'id,v\n2,mar\n' });
    await loadsTo(project, '1,jan 2,mar', 2);
    deliver(project, { '03.csv': 'id,v\n2,mar\n3,mar\n' });
    await loadsTo(project, '1,jan 2,mar 3,mar', 2);
    rmSync(pathOf(project, '03.csv'));
    await loadsTo(project, '1,jan 2,feb 3,mar');
    deliver(project, { '02b.csv': 'id,v\n3,late\n' });
    await loadsTo(project, '1,jan 2,feb 3,late');
    await verifies(project);
    rmSync(pathOf(project, '00.csv'));
    await loadsTo(project, '1,jan 2,feb 3,late', 0);
  });

  it('does so by the watermark where there is one', async () => {
    const files = { 'a.csv': 'id,v,n\n1,new,9\n2,x,10\n', 'b.csv': 'id,v,n\n1,old,5\n' };
    const project = await filesProject(files, set({ watermark: 'n' }));
    await loadsTo(project, '1,new 2,x');
    deliver(project, { 'a.csv': 'id,v,n\n2,x,10\n' });
    await loadsTo(project, '1,old 2,x');
    await verifies(project);
  });

  it('appends a copy, but not a file that was renamed', async () => {
    const objects = { t: { mergeStrategy: 'append', options: { files: '**/*' } } };
    const project = await filesProject({ 'jan.csv': 'id,v\n1,a\n1,a\n', 'sub/x.csv': 'id,v\n2,b\n' }, objects);
    await project.load();
    renameSync(pathOf(project, 'jan.csv'), pathOf(project, 'Jan.csv'));
    await loadsTo(project, '1,a 1,a 2,b');
    await verifies(project);
    renameSync(pathOf(project, 'Jan.csv'), pathOf(project, "sub/it's.csv"));
    deliver(project, { 'Jan.csv': 'id,v,more\n3,c,x\n' });
    await loadsTo(project, '1,a 1,a 2,b 3,c');
    renameSync(pathOf(project, 'sub/x.csv'), pathOf(project, 'x.csv'));
    assert.equal((await project.load('--full')).inserted, 0);
    deliver(project, { 'copy.csv': 'id,v\n2,b\n' });
    await loadsTo(project, '1,a 1,a 2,b 2,b 3,c');
    await verifies(project);
  });

  it("has publish warn of a file's rejects until it is put right", async () => {
    const project = await filesProject({ 'a.csv': 'id,v\n1,a\n2,b\n3,"c"x,y\n' }, set({ rejectionThreshold: 1 }));
    const warnings = async (): Promise<string> => {
      await project.load();
      return (await project.json('publish', 'shop.t', '--to', 'out.csv')).warnings.join();
    };
    assert.match(await warnings(), /rejected 1 row/);
    assert.match(await warnings(), /rejected 1 row/);
    deliver(project, { 'a.csv': 'id,v\n1,a\n2,b\n3,c\n' });
    assert.equal(await warnings(), '');
  });
});

describe('what a set takes', () => {
  it('leaves out folders that start with _, but for partitions and those it names', async () => {
    const names = ['_top.csv', '_day=1/a.csv', '_temporary/0/a.csv', 'x/_temporary/a.csv', '_old/a.csv'];
    const files = Object.fromEntries(names.map((name, id) => [name, `id,v\n${id},a\n`]));
    const project = await filesProject(files, set({ options: { files: ['**/*.csv', '*/*/*.csv', '**/_old/*'] } }));
    await loadsTo(project, '0,a 1,a 4,a');
  });

  it('refuses a name that is a hidden one but for case or blanks', async () => {
    const project = await filesProject({ 'a.csv': 'id,email\n0,a\n' }, {});
    for (const [key, email] of [
      ['Email', false],
      ['email ', { mask: 'blank' }],
    ] as const) {
      project.catalog(set({ fields: { email } }));
      deliver(project, { 'j.jsonl': `{"id":1,"${key}":"LEAK"}\n{"id":2,"email":"b"}\n` });
      assert.match(await project.loadError(), new RegExp(`"${key}" may be "email"`));
    }
  });

  it('takes no second unfit value for a key', async () => {
    const project = await filesProject({ 'a.jsonl': '{"v":1,"id":1}\n' }, set({ rejectionThreshold: 1 }));
    await project.load();
    deliver(project, { 'a.jsonl': '{"v":1,"id":1}\n{"v":"x","id":"y"}\n' });
    assert.equal((await project.load('--full')).rejected, 1);
  });

  it('has check name the file that extract could not read, and quotes an odd sheet name', async () => {
    const project = await filesProject({ 'old.xls': Buffer.from('d0cf11e0a1b11ae1', 'hex') }, set());
    await project.run('extract');
    for (const command of ['check', 'prune']) {
      const { stdout, stderr } = await project.run(command);
      assert.match(stdout + stderr, /old\.xls is encrypted, or a workbook of the old/);
    }
    deliver(project, { 'b.xlsx': workbook({ sheets: { 'orders ': rows(['id'], [1]), B: rows(['id'], [1]) } }) });
    project.catalog(set({}, '*.xlsx'));
    assert.match(await project.loadError(), /one of: "orders ", B/);
  });
});
