import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { onlyObject, type Project } from '../../support/project';
import { until } from '../../support/until';
import { catalogText, projectAt, refused } from './fixture';

async function loaded(): Promise<Project> {
  const project = await projectAt('managed');
  await project.load();
  return project;
}

const history = async (project: Project): Promise<RunReport[]> => (await project.json('runs')).runs.reverse();
const outcomes = (runs: RunReport[]): string[] => runs.map(({ kind, status }) => `${kind} ${status}`);

describe('the history of runs', () => {
  it('has each change of level and each profile that was taken, but nothing that only looked', async () => {
    const project = await loaded();
    await project.json('profile', 'shop.t');
    await project.json('profile', 'shop.t', '--exact');
    await refused(project, 'level', 'shop.t', 'addressed');
    await project.json('level', 'shop.t', 'addressed', '--yes');
    await project.json('level', 'shop.t', 'managed');
    const runs = await history(project);
    const kinds = ['load', 'profile', 'level', 'level', 'load'];
    assert.deepEqual(
      outcomes(runs),
      kinds.map((kind) => `${kind} succeeded`),
    );
    const [, profile, demotion] = runs;
    assert.equal(profile && onlyObject(profile).read, 2);
    const { stdout } = await project.run('runs', demotion?.runId ?? '');
    assert.match(stdout, /managed to addressed\s+removed the table shop\.t \(2 rows\)/);
  });

  it('has a change of level that was refused', async () => {
    const project = await loaded();
    await project.target.query('create view mine as table shop.t');
    await refused(project, 'level', 'shop.t', 'addressed', '--yes');
    const last = (await history(project)).at(-1);
    assert.deepEqual([last?.kind, last?.status], ['level', 'failed']);
    assert.match(last?.error ?? '', /view public\.mine/);
  });

  for (const command of [
    ['profile', 'shop.t', '--exact'],
    ['level', 'shop.t', 'addressed', '--yes'],
  ]) {
    it(`shows a ${command[0]} while it runs, and lets another process abort it`, async () => {
      const project = await loaded();
      const before = catalogText(project);
      const holder = await project.target.session();
      await holder.query('begin; lock table shop.t');
      const running = project.start(...command);
      const { runId } = await until('the run', async () =>
        (await history(project)).find(({ status }) => status === 'running'),
      );
      await project.json('abort', runId);
      assert.equal((await running.done).code, 1);
      await holder.query('rollback');
      assert.deepEqual(outcomes(await history(project)), ['load succeeded', `${command[0]} aborted`]);
      assert.deepEqual([catalogText(project), (await project.rows()).length], [before, 2]);
    });
  }
});
