import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';

const SOURCE = `create table t (id int primary key, v text); insert into t values (1, 'a')`;

describe('tables that a load did not make', () => {
  it('refuses one that has rows, and takes over an empty one', async () => {
    const project = await createProject(SOURCE);
    project.catalog({ t: {} });
    await project.target.query(
      `create schema shop; create table shop.t (id int, v text); insert into shop.t values (9)`,
    );
    assert.match(await project.loadError(), /rows that Tidemark did not load/);
    await project.target.query('delete from shop.t');
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
  });

  it('never loads a table onto itself', async () => {
    const project = await createProject(SOURCE);
    project.env.LAKE_URL = project.source.url;
    project.catalog({ t: { where: 'id < 0' } }, { schema: 'public' });
    assert.match(await project.loadError('--allow-deletes'), /onto itself/);
    assert.deepEqual(await project.source.query('select * from t'), [['1', 'a']]);
  });

  it('does not take its own copies for source objects when the target is the same database', async () => {
    const project = await createProject(SOURCE);
    project.catalog({ '*': {} }, {}, { target: 'shop' });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(changes(await project.load()), {});
  });
});
