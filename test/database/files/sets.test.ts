import assert from 'node:assert/strict';
import { rows, workbook } from '../../support/workbook';
import { deliver, filesProject } from './fixture';

const set = (files: string, settings: object = {}) => ({
  t: { mergeStrategy: 'incremental', candidateKey: 'id', options: { files }, ...settings },
});

describe('a set of files', () => {
  it('takes several formats from subfolders, and gives a field the type that holds them all', async () => {
    const book = workbook({ sheets: { _lists: rows(['x'], ['y']), S: rows(['ID', 'v'], [2, 2.5]) } });
    const files = {
      '2024/a/x.csv': 'id,v\n1,1\n',
      '2024/b/x.xlsx': book,
      '2024/.tmp/x.csv': 'id,v\n8,8\n',
      '2025/a/x.csv': 'id,v\n3,3\n',
    };
    const project = await filesProject(files, set('2024/*/x.*'));
    await project.load();
    const loaded = await project.rows('t', 'id, v, pg_typeof(v), _file, _line');
    assert.equal(loaded.join(' '), '1,1,numeric,2024/a/x.csv,2 2,2.5,numeric,2024/b/x.xlsx,2');
    project.catalog(set('**/x.*'));
    assert.equal((await project.load()).inserted, 1);
    assert.equal((await project.run('verify')).code, 0);
  });

  it('loads no file twice, be it touched or known only by its digest', async () => {
    const project = await filesProject({ 't_1.csv': 'id,v\n1,a\n' }, set('t_*.csv'));
    await project.load();
    deliver(project, { 't_1.csv': 'id,v\n1,a\n' });
    assert.equal((await project.load()).read, 0);
    await project.target.query(`update _tidemark.tables set last_load = jsonb_set(last_load, '{cursor}',
      to_jsonb(format('[["t_1.csv",%s]]', (last_load ->> 'cursor')::jsonb -> 0 -> 1)))`);
    deliver(project, { 't_2.csv': 'id,v\n2,b\n' });
    assert.equal((await project.load()).read, 1);
  });

  it('goes by what the last load found in a file that is unchanged, unless the load is full', async () => {
    const project = await filesProject({ 't_1.csv': 'id,v\n1,a\n' }, set('t_*.csv'));
    await project.load();
    await project.load();
    await project.target.query(`update _tidemark.tables set last_load = jsonb_set(last_load, '{cursor}',
      to_jsonb(replace(last_load ->> 'cursor', '"name":"v"', '"name":"_file"')))`);
    assert.match(await project.loadError(), /t_1.csv has a column _file/);
    assert.equal((await project.load('--full')).read, 1);
  });

  it('reads the files that it had passed over when everything is needed, and still guards a disabled field', async () => {
    const objects = set('t_*.csv', { fields: { ssn: false } });
    const project = await filesProject({ 't_1.csv': 'id,v,ssn\n1,"1,5",secret\n' }, objects);
    await project.load();
    await project.load();
    deliver(project, { 't_2.csv': 'id,v,ssn\n2,2,secret\n' });
    await project.target.query('drop table shop.t cascade');
    assert.equal((await project.load()).read, 2);
    assert.equal((await project.rows()).join(' '), '1,1.5 2,2');
    deliver(project, { 't_3.csv': 'id,v,tax_id\n3,3,secret\n' });
    assert.match(await project.loadError(), /"tax_id" may be "ssn"/);
  });
});
