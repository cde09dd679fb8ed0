import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';

describe('what a load explains', () => {
  it('reads everything from a source table that was made anew, and says so', async () => {
    const table = 'create table t (id int primary key, at date)';
    const project = await createProject(`${table}; insert into t values (1, '2024-06-01')`);
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at' } });
    await project.load();
    await project.source.query(`drop table t; ${table}; insert into t values (2, '2020-01-01')`);
    const report = await project.load();
    assert.deepEqual(changes(report), { inserted: 1 });
    assert.match(report.warnings.join(), /made anew/);
  });

  it('does not take NaN for the highest watermark', async () => {
    const project = await createProject(
      `create table t (id numeric(9,0) primary key); insert into t values (5), ('NaN')`,
    );
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'id' } });
    await project.load();
    assert.equal((await project.json('watermark', 'shop.t')).watermark, '5');
  });

  it('names a key that is too long to index, with a stack only under --debug', async () => {
    const project = await createProject(
      `create table t as select string_agg(md5(n::text), '') as v from generate_series(1, 400) n`,
    );
    project.catalog({ t: { candidateKey: 'v' } });
    assert.match(await project.loadError(), /key \(v\) is too long.*candidateKey/);
    assert.doesNotMatch((await project.run('load')).stderr, /\n +at /);
    assert.match((await project.run('load', '--debug')).stderr, /\n +at /);
  });

  it('leaves the metadata by which check shows the errors that stopped a first load', async () => {
    const project = await createProject('create table t (id int primary key)');
    project.catalog({ t: { where: 'idd > 0' } });
    await project.failedRun();
    assert.match((await project.run('check')).stdout, /unknown-field/);
  });
});
