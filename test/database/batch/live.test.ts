import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { Gate } from '../../support/gate';
import { until } from '../../support/until';
import { runsOf, statuses, underWay, withBatches } from './fixture';

const STEPS = [{ load: 'shop.a' }, { load: 'shop.slow', continueOnError: true }, { load: 'shop.days' }];

for (const [where, top] of Object.entries({ 'a server': {}, 'an embedded target': { target: undefined } })) {
  describe(`a running batch on ${where}`, () => {
    async function held() {
      const project = await withBatches({ b: { steps: STEPS } }, top);
      const gate = await Gate.close(project.source);
      const running = project.start('batch', 'run', 'b', '--json');
      await gate.reached();
      return { project, gate, running, batch: await underWay(project, 'batch') };
    }

    it('shows live counts, refuses to overlap, and is rolled back by another process', async () => {
      const { project, gate, running, batch } = await held();
      assert.equal((await underWay(project, 'load')).parentRunId, batch.runId);
      const overlap = await project.run('batch', 'run', 'b');
      assert.equal(overlap.code, 1);
      assert.match(overlap.stderr, /already running/);
      assert.equal((await project.json('abort', batch.runId)).status, 'aborted');
      assert.deepEqual(statuses(jsonOf<RunReport>(await running.done)), ['aborted', 'succeeded', 'aborted', 'skipped']);
      assert.deepEqual((await project.json('query', `select to_regclass('shop.slow')`)).rows, [[null]]);
      assert.match((await project.run('abort', batch.runId)).stderr, /already ended/);
      await gate.open();
    });

    it('shows as failed once its process is killed, and can be restarted', async () => {
      const { project, gate, running, batch } = await held();
      running.kill('SIGKILL');
      await running.done;
      await gate.open();
      await until('the failure', async () => (await runsOf(project, batch.runId))[0]?.status === 'failed');
      const restarted = jsonOf<RunReport>(await project.run('batch', 'restart', batch.runId, '--json'));
      assert.deepEqual(statuses(restarted), ['succeeded', 'skipped', 'succeeded', 'succeeded']);
    });
  });
}
