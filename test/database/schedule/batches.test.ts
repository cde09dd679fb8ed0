import assert from 'node:assert/strict';
import { runJob } from '../../../server/src/engine/run-job';
import { schedule } from '../../../server/src/engine/orchestration/schedules/schedule';
import { Gate } from '../../support/gate';
import type { Project } from '../../support/project';
import { until } from '../../support/until';
import { contextOf, runsOf, withBatches } from '../batch/fixture';

const steps = [{ load: 'shop.a' }];

/** One wake of a new scheduler. Gives the slots that it fired. */
async function wake(project: Project, time: string) {
  const clock = { now: () => new Date(time), sleep: () => assert.fail('One wake does not sleep.') };
  const { runs, errors } = await schedule({ once: true }, contextOf(project), clock);
  assert.deepEqual(errors, []);
  return runs.map(({ runTime }) => runTime?.at.slice(0, 16));
}

describe('scheduled batches', () => {
  it('fire once a day across both changes of the clocks, and once for all missed slots', async () => {
    const project = await withBatches({ b: { schedule: '30 2 * * *', timezone: 'Europe/Berlin', steps } });
    const expected = {
      '2030-03-30T12:00Z': [],
      '2030-03-31T00:59Z': [],
      '2030-03-31T01:00Z': ['2030-03-31T01:00'],
      '2030-03-31T01:30Z': [],
      '2030-10-26T12:00Z': ['2030-10-26T00:30'],
      '2030-10-27T00:30Z': ['2030-10-27T00:30'],
      '2030-10-27T01:30Z': [],
      '2030-10-28T01:30Z': ['2030-10-28T01:30'],
    };
    for (const [time, slots] of Object.entries(expected)) assert.deepEqual(await wake(project, time), slots, time);
  });

  it('fire each slot once between two schedulers', async () => {
    const project = await withBatches({ b: { schedule: '0 * * * *', steps } });
    for (const time of ['2030-01-01T01:00', '2030-01-01T02:00', '2030-01-01T03:00']) {
      const fired = await Promise.all([wake(project, `${time}Z`), wake(project, `${time}Z`)]);
      assert.deepEqual(fired.flat(), [time]);
    }
  });

  it("fire a past one-off once, with the slot's date in the batch's zone, which a restart keeps", async () => {
    const both = [{ load: 'shop.broken' }, { load: 'shop.days' }];
    const project = await withBatches({ b: { schedule: '2030-01-03T00:30', timezone: 'Asia/Tokyo', steps: both } });
    assert.deepEqual(await wake(project, '2030-01-08T00:00Z'), ['2030-01-02T15:30']);
    assert.deepEqual(await wake(project, '2030-01-09T00:00Z'), []);
    await project.source.query('update divisor set n = 1');
    const runId = (await runsOf(project)).find(({ kind }) => kind === 'batch')?.runId ?? '';
    await runJob('batchRestart', { runId }, contextOf(project));
    assert.deepEqual(await project.rows('days'), [['3', '2030-01-03']]);
  });

  it('go on firing while a long one runs, which does not overlap itself', async () => {
    const every = '* * * * *';
    const project = await withBatches({
      long: { schedule: every, steps: [{ load: 'shop.slow' }] },
      short: { schedule: every, steps },
    });
    const gate = await Gate.close(project.source);
    const stop = new AbortController();
    const batches = async (name: string) =>
      (await runsOf(project)).filter((run) => run.kind === 'batch' && run.batch === name);
    let time = Date.parse('2030-01-01T00:00Z');
    const sleep = async () => {
      await gate.reached();
      await until('a short run', async () => (await batches('short'))[0]?.status === 'succeeded');
      time += 60_000;
      if ((await batches('short')).length >= 3) stop.abort();
    };
    await schedule({}, contextOf(project, stop.signal), { now: () => new Date(time), sleep });
    assert.deepEqual(
      (await batches('long')).map(({ status }) => status),
      ['aborted'],
    );
    await gate.open();
  });
});
