import assert from 'node:assert/strict';
import { runJob } from '../../../server/src/engine/run-job';
import { contextOf, runsOf, statuses, withBatches } from './fixture';

describe("a batch's steps", () => {
  it('run in order, each as a linked run with its counts', async () => {
    const steps = [{ extract: 'shop' }, { load: 'shop.a' }, { verify: 'shop.a' }, { publish: 'shop.a', to: 'a.csv' }];
    const project = await withBatches({ b: { steps } });
    const run = await runJob('batchRun', { name: 'b' }, contextOf(project));
    assert.deepEqual(statuses(run), Array(5).fill('succeeded'));
    assert.equal(run.objects[1]?.inserted, 2);
    assert.ok(project.files().includes('a.csv'));
    const recorded = (await runsOf(project)).reverse();
    const children = recorded.filter(({ parentRunId }) => parentRunId === run.runId);
    assert.deepEqual(
      children.map(({ kind }) => kind),
      ['extract', 'load', 'verify', 'publish'],
    );
    assert.deepEqual(
      recorded[0]?.objects.map(({ runId }) => runId),
      children.map(({ runId }) => runId),
    );
  });

  it('stop at a failure, unless it has continueOnError', async () => {
    const steps = [
      { load: 'shop.broken', continueOnError: true },
      { load: 'shop.a' },
      { load: 'shop.broken' },
      { load: 'shop.a' },
    ];
    const project = await withBatches({ b: { steps }, tolerant: { steps: steps.slice(0, 2) } });
    const run = await runJob('batchRun', { name: 'b' }, contextOf(project));
    assert.deepEqual(statuses(run), ['failed', 'failed', 'succeeded', 'failed', 'skipped']);
    assert.match(run.objects[0]?.error ?? '', /division by zero/);
    const tolerant = await runJob('batchRun', { name: 'tolerant' }, contextOf(project));
    assert.deepEqual(statuses(tolerant), ['failed', 'failed', 'succeeded']);
  });

  it('are repeated by a restart only as far as they did not finish', async () => {
    const steps = [{ load: 'shop.slow' }, { load: ['shop.a', 'shop.broken'] }, { load: 'shop.days' }];
    const project = await withBatches({ b: { steps } });
    const restart = (runId: string) => runJob('batchRestart', { runId }, contextOf(project));
    const first = await runJob('batchRun', { name: 'b' }, contextOf(project));
    const second = await restart(first.runId);
    assert.deepEqual(statuses(second), ['failed', 'skipped', 'failed', 'skipped']);
    await project.source.query('update divisor set n = 1');
    const third = await restart(second.runId);
    assert.deepEqual(statuses(third), ['succeeded', 'skipped', 'succeeded', 'succeeded']);
    assert.deepEqual(third.runTime, first.runTime);
    const [load] = await runsOf(project, third.objects[1]?.runId);
    assert.deepEqual(
      load?.objects.map(({ name }) => name),
      ['shop.public.broken'],
    );
    await assert.rejects(restart(first.runId), /already restarted/);
    await assert.rejects(restart(third.runId), /nothing is left/);
    await assert.rejects(restart(load.runId), /is a step/);
  });
});
