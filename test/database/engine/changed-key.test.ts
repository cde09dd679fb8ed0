import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';

describe('a changed key', () => {
  it('matches stored rows by the old key when the new one has a new field', async () => {
    const project = await createProject(`create table t (id int primary key, v text); insert into t values (1, 'a')`);
    project.catalog({ t: { mergeStrategy: 'direct' } });
    await project.load();
    await project.source.query(`alter table t add tenant text not null default 'x', drop constraint t_pkey,
      add primary key (tenant, id); insert into t values (1, 'b', 'y')`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(await project.rows('t', 'tenant, id, v'), [
      ['x', '1', 'a'],
      ['y', '1', 'b'],
    ]);
  });

  it('deletes rows that now share a key only in a full load', async () => {
    const project = await createProject(
      `create table t (id int, n int, primary key (id, n)); insert into t values (1, 1), (1, 2)`,
    );
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'n' } });
    await project.load();
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'n', candidateKey: 'id' } });
    assert.match(await project.loadError(), /\(id\) = \(1\).*--full/);
    assert.deepEqual(changes(await project.load('--full')), { deleted: 1 });
    assert.deepEqual(await project.rows('t', 'id, n'), [['1', '2']]);
  });

  it('takes NULL in a key field that stopped being the primary key', async () => {
    const project = await createProject(`create table t (id int primary key, v text); insert into t values (1, 'a')`);
    project.catalog({ t: { candidateKey: 'id' } });
    await project.load();
    await project.source.query(`alter table t drop constraint t_pkey; alter table t alter id drop not null;
      insert into t values (null, 'b')`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(changes(await project.load()), {});
  });

  it('moves from one field that has no equality to another', async () => {
    const project = await createProject(`create table t (a json, "B" json); insert into t values ('1', '1')`);
    project.catalog({ t: { candidateKey: 'a' } });
    await project.load();
    await project.source.query(`insert into t values ('1', '2')`);
    project.catalog({ t: { candidateKey: 'B' } });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(changes(await project.load()), {});
  });

  it('merges by a field that has no equality', async () => {
    const project = await createProject(`create table t (id json, v text); insert into t values ('{"a": 1}', 'a')`);
    project.catalog({ t: { candidateKey: 'id' } });
    await project.load();
    await project.source.query(`update t set v = 'b'`);
    assert.deepEqual(changes(await project.load()), { updated: 1 });
  });
});
