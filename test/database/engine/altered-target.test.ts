import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';

const SOURCE = `create table t (id int primary key, v numeric, at timestamptz);
  insert into t values (1, 1.25, '2024-01-01'), (2, 2.5, '2024-01-02')`;

async function loadedThenAltered(settings, alteration) {
  const project = await createProject(SOURCE);
  project.catalog({ t: settings });
  await project.load();
  await project.target.query(`alter table shop.t ${alteration}`);
  return project;
}

describe('a target table that was altered by hand', () => {
  for (const alteration of ['drop _rowhash', 'alter id type numeric(12,2)']) {
    it(`gets no row appended again after "${alteration}"`, async () => {
      const project = await loadedThenAltered({ mergeStrategy: 'append' }, alteration);
      assert.deepEqual(changes(await project.load()), {});
      assert.deepEqual((await project.load()).warnings, []);
      assert.equal((await project.rows('t')).length, 2);
    });
  }

  it('is not merged into once its key column is gone', async () => {
    const project = await loadedThenAltered({ mergeStrategy: 'direct' }, 'drop id');
    assert.match(await project.loadError(), /no value for the key field "id"/);
    assert.deepEqual(changes(await project.load('--full', '--allow-deletes')), { inserted: 2, deleted: 2 });
  });

  it('gets back the values that a narrower type rounded', async () => {
    const project = await loadedThenAltered({ mergeStrategy: 'incremental', watermark: 'at' }, 'alter v type int');
    assert.match((await project.load()).warnings.join(), /a target column's type was changed/);
    assert.deepEqual(await project.rows('t', 'id, v'), [
      ['1', '1.25'],
      ['2', '2.5'],
    ]);
    assert.equal((await project.load()).read, 1);
  });
});
