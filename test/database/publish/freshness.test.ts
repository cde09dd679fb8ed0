import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project } from '../../support/project';

const TABLE = `create table t (id int primary key, v text); insert into t values (1, '1'), (2, 'b')`;

async function published(project: Project) {
  const { warnings } = await project.json('publish', 'shop.t', '--to', 'out.csv');
  return [readFileSync(join(project.folder, 'out.csv'), 'utf8'), ...warnings];
}

async function refusal(project: Project) {
  const { code, stderr } = await project.run('publish', 'shop.t', '--to', 'refused.csv');
  assert.deepEqual([code, project.files().filter((name) => /refused|draft/.test(name))], [1, []]);
  return stderr;
}

describe('publishing a table that is behind the catalog', () => {
  it('fails until a changed filter is applied, also where a load has put that off', async () => {
    const project = await createProject(TABLE);
    const incremental = { loadStrategy: 'incremental', watermark: 'id', lookback: 0, reread: 'manual' };
    project.catalog({ t: incremental });
    await project.load();
    project.catalog({ t: { ...incremental, where: 'id = 2' } });
    assert.match(await refusal(project), /"where" has changed.*load shop\.public\.t --full/);
    await project.load();
    assert.match(await refusal(project), /the filter changed.*--full/);
    await project.load('--full', '--allow-deletes');
    assert.deepEqual(await published(project), ['id,v\n2,b\n']);
  });

  it('fails for an enabled field that was not loaded, and follows the fields that were', async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: { fields: { v: false } } });
    await project.load();
    project.catalog({ t: {} });
    assert.match(await refusal(project), /lacks the field "v".*tidemark load/);
    await project.source.query(`alter table t add w int default 5`);
    await project.load();
    assert.deepEqual(await published(project), ['id,v,w\n1,1,5\n2,b,5\n']);
    await project.source.query(`alter table t drop v`);
    await project.load();
    assert.deepEqual(await published(project), ['id,w\n1,5\n2,5\n']);
    project.catalog({ t: { fields: { '*': false, id: {} } } });
    assert.deepEqual(await published(project), ['id\n1\n2\n']);
  });

  it('fails while a lower level keeps loads away from it', async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: {} });
    await project.load();
    project.catalog({ t: { level: 'registered' } }, {}, { settings: { levels: { lockToManaged: false } } });
    assert.match(await refusal(project), /tidemark level shop\.public\.t registered --yes/);
  });

  it('counts the rows that the load was allowed to reject', async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: { rejectionThreshold: 1, fields: { v: { type: 'int' } } } });
    await project.load();
    assert.match((await published(project)).join(), /^id,v\n1,1\n,Its last load rejected 1 row/);
  });
});
