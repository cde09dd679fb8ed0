import assert from 'node:assert/strict';
import { jsonOf } from '../../support/cli';
import { changes, createProject, onlyObject, type Project, type Settings } from '../../support/project';

async function appended(sql: string, settings: Settings = {}): Promise<Project> {
  const project = await createProject(sql);
  project.catalog({ t: { mergeStrategy: 'append', ...settings } });
  await project.load();
  return project;
}

describe('append counts the copies of a row', () => {
  for (const settings of [{}, { watermark: 'n', lookback: 0 }]) {
    it(`and adds those that the source has gained, with ${JSON.stringify(settings)}`, async () => {
      const project = await appended(`create table t as select 'tea' v, 1 n`, settings);
      await project.source.query(`insert into t values ('tea', 1), ('jam', 1), ('tea', 1)`);
      const { comparison } = onlyObject(jsonOf(await project.run('verify', '--json')));
      assert.equal(comparison?.missing, 3);
      assert.deepEqual(changes(await project.load()), { inserted: 3 });
      assert.equal(String(await project.target.query('select v from shop.t order by ctid')), 'tea,tea,jam,tea');
      await project.json('verify');
      assert.deepEqual(changes(await project.load('--full')), {});
    });
  }

  it('of different ages, through changes of fields', async () => {
    const project = await appended(`create table t as select 'tea' v`);
    await project.source.query(`alter table t add c int default 7; insert into t values ('tea')`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    await project.source.query('alter table t add d int default 8');
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual(changes(await project.load()), {});
    await project.json('verify');
  });
});

describe('append after a field was added', () => {
  const SOURCE = 'create table t (a int, b int); insert into t values (1, 1)';

  it('takes the row with no value there for the stored one', async () => {
    const project = await appended(SOURCE);
    await project.source.query('alter table t add c int; insert into t select 1, 1, generate_series(1, 9)');
    const { warnings } = await project.load();
    assert.equal(await project.target.value('select sum(c) from shop.t'), '45');
    assert.doesNotMatch(warnings.join(), /recognised/);
  });

  it("appends a row that the source's key tells from the stored one", async () => {
    const project = await appended(`${SOURCE}, (2, 2)`);
    await project.source.query(`delete from t where a = 1; alter table t add c int default 0, add primary key (a, c);
      insert into t values (1, 1, 7)`);
    await project.load();
    assert.equal((await project.rows('t', 'a, c')).join(' '), '1,7 1, 2,');
  });

  it('takes the row with the default for the stored one', async () => {
    const project = await appended(SOURCE);
    await project.source.query('alter table t add c int default 0; insert into t select 1, 1, generate_series(1, 9)');
    await project.load();
    assert.equal(await project.target.value('select sum(c) from shop.t'), '45');
  });

  it('counts the rows that it cannot tell from stored ones', async () => {
    const project = await appended(SOURCE);
    await project.source.query('delete from t; alter table t add c int; insert into t values (1, 1, 7)');
    assert.match((await project.load()).warnings.join(), /1 stored row was recognised without "c"/);
  });
});
