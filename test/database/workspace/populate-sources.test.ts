import assert from 'node:assert/strict';
import { createProject, onlyObject } from '../../support/project';
import { assertValueIsNotSql, HOSTILE, SQL, workspace } from './populate-fixture';

describe('populate from each kind of source', () => {
  it('filters PostgreSQL by a value', async () => assertValueIsNotSql(await createProject(SQL)));

  it('filters an embedded database by a value', async () => {
    const project = await createProject();
    workspace(project, 'embedded:shop');
    await project.json('query', '--connection', 'shop', SQL);
    await assertValueIsNotSql(project, 'embedded:shop');
  });

  it('filters CSV by a value, and counts its broken rows against the threshold', async () => {
    const project = await createProject();
    project.write('files/t.csv', `id,v\n1,x\n2,${HOSTILE}\n3,too,many\n`);
    await assertValueIsNotSql(project, 'csv:files', { rejectionThreshold: 1 });
    workspace(project, 'csv:files', { globalFilter: undefined, rejectionThreshold: 1 });
    const { inserted, rejected } = onlyObject(await project.json('populate', 'qa'));
    assert.deepEqual([inserted, rejected], [2, 1]);
    workspace(project, 'csv:files');
    assert.equal((await project.run('populate', 'qa', '--param', 'v=x')).code, 1);
    assert.equal(await project.target.value('select count(*) from box.t'), '2');
  });
});
