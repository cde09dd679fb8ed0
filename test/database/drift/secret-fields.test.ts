import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, objectNamed } from '../../support/project';
import { columnsOf } from '../load/tables';

const TABLES = 'create table t (id int primary key, ssn text); create table other (n int, ssn text)';
const RENAME = 'alter table t rename ssn to tax_id';

async function inheriting() {
  const project = await createProject(TABLES);
  const write = (own = {}) => project.catalog({ '*': {}, t: own }, { defaults: { fields: { ssn: false } } });
  write();
  return { project, write };
}

async function assertRefused(project, message) {
  const run = await project.failedRun();
  assert.match(objectNamed(run, 't').error, message);
  assert.equal(objectNamed(run, 'other').status, 'succeeded');
}

describe('a disabled field that is gone', () => {
  it('stops its object before the first load, and after any number of extractions', async () => {
    const { project, write } = await inheriting();
    await project.json('extract');
    await project.source.query(RENAME);
    await assertRefused(project, /`ssn` was renamed to `tax_id`.*set `tax_id` to `false`/);
    await project.json('extract');
    await project.json('extract');
    await assertRefused(project, /`ssn` was renamed to `tax_id`/);
    assert.match((await project.run('check')).stdout, /was renamed to/);

    write({ fields: { tax_id: false } });
    await project.json('load');
    assert.deepEqual(await columnsOf(project), ['_loaded_at', 'id']);
    await project.json('extract');
    assert.doesNotMatch(readFileSync(join(project.folder, 'metadata/shop.json'), 'utf8'), /"gone"/);
  });

  it('is remembered by the target when the metadata is deleted', async () => {
    const { project, write } = await inheriting();
    await project.json('load');
    await project.source.query('alter table t drop ssn');
    rmSync(join(project.folder, 'metadata'), { recursive: true });
    await assertRefused(project, /`ssn` was disabled at the last load.*`ssn: null`/);
    write({ fields: { ssn: null } });
    await project.json('load');
  });
});
