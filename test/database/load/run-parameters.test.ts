import assert from 'node:assert/strict';
import { changes, createProject, type Project, type Settings } from '../../support/project';

async function loaded(key: string, settings: Settings = {}): Promise<Project> {
  const project = await createProject(`create table t (id int ${key}); insert into t select generate_series(1, 20)`);
  const batches = { b: { steps: [{ load: 'shop', parameters: { low: 10 } }] } };
  project.catalog(
    { t: { where: 'id > $low and id <= $high', ...settings } },
    {},
    { parameters: { low: 0, high: 20 }, batches },
  );
  await project.load();
  return project;
}

const count = (project: Project) => project.target.value('select count(*) from shop.t');

describe("a parameter's value for one run", () => {
  for (const key of ['primary key', '']) {
    it(`trips the brake at the first deletion from a table with ${key || 'no key'}`, async () => {
      const project = await loaded(key);
      await project.source.query('insert into t values (21)');
      const error = await project.loadError('--param', 'low=1', '--param', 'high=21');
      assert.match(error, /remove 1 of the 20 rows.*\$low.*--allow-deletes/);
      assert.equal((await project.run('batch', 'run', 'b')).code, 1);
      assert.equal(await count(project), '20');

      await project.load('--param', 'low=10', '--allow-deletes');
      await project.source.query('delete from t where id = 11');
      await project.load('--param', 'low=10');
      assert.equal(await count(project), '9');
      await project.load();
      assert.equal(await count(project), '19');
    });
  }

  it('does so also after an incremental load with that value', async () => {
    const project = await loaded('primary key', { mergeStrategy: 'direct' });
    assert.deepEqual(changes(await project.load('--param', 'low=10')), {});
    assert.match(await project.loadError('--full', '--param', 'low=10'), /remove 10 of the 20 rows/);
  });
});
