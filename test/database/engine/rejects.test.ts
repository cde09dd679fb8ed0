import assert from 'node:assert/strict';
import { changes, createProject, onlyObject } from '../../support/project';

const SOURCE = `create table t (id text primary key, v text, secret text);
  insert into t values ('1', '10', 's1'), ('2', '20', 's2'), ('3', '30', 's3')`;

async function loaded(rejectionThreshold) {
  const project = await createProject(SOURCE);
  project.catalog({ t: { rejectionThreshold, fields: { id: { type: 'int' }, v: { type: 'int' }, secret: false } } });
  await project.load();
  return project;
}

const stored = async (project, ...args) => (await project.json('rejects', ...args)).rejects;

describe('rejected rows', () => {
  it('are stored with their place and reason when they fail the load', async () => {
    const project = await loaded(1);
    await project.source.query(`update t set v = case id when '1' then 'n/a' when '2' then '2.5' else '31' end`);
    const report = onlyObject(await project.failedRun());
    assert.equal(report.rejected, 2);
    assert.match(report.error, /\(id\) = \(1\), field "v".*rejectionThreshold \(1\)/);
    assert.deepEqual((await project.rows()).flat(), ['1', '10', '2', '20', '3', '30']);
    const rejects = await stored(project, 'shop.t');
    assert.deepEqual(
      rejects.map(({ kind, position, field, raw }) => [kind, position, field, raw]),
      [
        ['ugly', '(id) = (1)', 'v', '{"id":"1","v":"n/a"}'],
        ['ugly', '(id) = (2)', 'v', '{"id":"2","v":"2.5"}'],
      ],
    );
    assert.match((await project.run('rejects')).stdout, /n\/a/);
  });

  it('are none for a clean run, and an error for a run that does not exist', async () => {
    const project = await loaded(1);
    const [{ runId }] = (await project.json('runs')).runs;
    assert.deepEqual(await stored(project, '--run', runId), []);
    const { code, stderr } = await project.run('rejects', '--run', `${runId}0`);
    assert.equal(code, 1);
    assert.match(stderr, /There is no run .* "tidemark runs" lists/);
  });

  it('let the rest load within the threshold, and keep their own target rows', async () => {
    const project = await loaded(1);
    await project.source.query(`update t set v = 'n/a' where id = '1'; delete from t where id = '2';
      update t set v = '31' where id = '3'`);
    const report = await project.load();
    assert.deepEqual([changes(report), report.read, report.rejected], [{ updated: 1, deleted: 1 }, 2, 1]);
    assert.deepEqual((await project.rows()).flat(), ['1', '10', '3', '31']);
  });

  it('spare the row whose key has become unreadable, and no other', async () => {
    const project = await loaded('unlimited');
    await project.source.query(`update t set id = 'one' where id = '1'; delete from t where id = '2'`);
    const report = await project.load();
    assert.deepEqual(changes(report), { deleted: 1 });
    assert.deepEqual((await project.rows('t', 'id')).flat(), ['1', '3']);
  });

  it('are all kept when there are more than fit in memory, and none by a dry run', async () => {
    const project = await loaded('unlimited');
    await project.source.query(`insert into t select n, repeat('x', 400) from generate_series(10, 3009) n`);
    assert.equal((await project.load('--dry-run')).rejected, 3000);
    assert.deepEqual(await stored(project), []);
    await project.load();
    const { total, rejects } = await project.json('rejects', '--limit', '2');
    assert.deepEqual([total, rejects.length], [3000, 2]);
  });

  it('include a date whose month would be a guess', async () => {
    const project = await createProject(
      `create table t as select * from (values (1, '2024-02-01'), (2, '01/02/2024')) t (id, v)`,
    );
    project.catalog({ t: { rejectionThreshold: 1, fields: { v: { type: 'date' } } } });
    assert.equal((await project.load()).rejected, 1);
    assert.deepEqual(await project.rows(), [['1', '2024-02-01']]);
  });
});
