import assert from 'node:assert/strict';
import { createProject } from '../../support/project';

describe('a full load with no key and rejected rows', () => {
  it('warns when an earlier copy may have gone, and only then', async () => {
    const project = await createProject(`create table t (id int, v text); insert into t values (1, '1'), (2, '2')`);
    project.catalog({ t: { rejectionThreshold: 2, fields: { v: { type: 'integer' } } } });
    await project.load();
    await project.source.query(`insert into t values (3, 'n/a')`);
    assert.doesNotMatch((await project.load()).warnings.join(), /earlier copy/);
    await project.source.query(`update t set v = 'n/a' where id = 2`);
    assert.match((await project.load()).warnings.join(), /1 of the replaced rows .* earlier copy .*candidateKey/);
    assert.deepEqual(await project.rows(), [['1', '1']]);
  });
});
