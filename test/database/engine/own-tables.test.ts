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
    const project = await createProject(SOURCE, { sourceIsWritten: true });
    project.env.LAKE_URL = project.source.url;
    project.catalog({ t: { where: 'id < 0' } }, { schema: 'public' });
    assert.match(await project.loadError('--allow-deletes'), /onto itself/);
    assert.deepEqual(await project.source.query('select * from t'), [['1', 'a']]);
  });

  it('does not take its own copies for source objects when the target is the same database', async () => {
    const project = await createProject(SOURCE, { sourceIsWritten: true });
    project.catalog({ '*': {} }, {}, { target: 'shop' });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(changes(await project.load()), {});
  });
});

describe("a user's foreign key to a target table", () => {
  it('stops a keyless load from cascading into their table', async () => {
    const project = await createProject(`create table t as select 1 as id`);
    project.catalog({ t: {} });
    await project.load();
    await project.target.query(`alter table shop.t add unique (id);
      create table public.notes (id int references shop.t (id) on delete cascade); insert into public.notes values (1)`);
    assert.match(await project.loadError(), /public\.notes.*notes_id_fkey/);
    assert.deepEqual(await project.target.query('select id from public.notes'), [['1']]);
  });
});
