import assert from 'node:assert/strict';
import { nextSlots } from '../../server/src/catalog/schema/schedules';
import { wakesOf } from '../../server/src/engine/orchestration/schedules/calendars';
import { runsOf } from '../database/batch/fixture';
import { stagingTable } from '../support/replication';
import { until } from '../support/until';
import { createCluster } from './cluster';
import { sharedTemporal } from './server';

const SOURCE = `create table days as select date '2020-01-01' + n as day from generate_series(0, 5) n`;
const steps = [{ load: 'shop' }];

describe('schedules on Temporal', function () {
  this.timeout(600_000);

  it('fire with no scheduler running, once for all missed slots, and follow the catalog', async () => {
    const cluster = await createCluster(SOURCE);
    const { project } = cluster;
    const { schedule } = cluster.temporal.client;
    const handle = schedule.getHandle(`tidemark/${cluster.taskQueue}/default/often`);
    cluster.catalog({ days: {} }, { batches: { often: { schedule: '*/2 * * * * *', steps } } });
    assert.match((await project.run('schedule', '--once')).stderr, /"often" is scheduled on Temporal/);
    const registered = Date.now();
    await until('slots to be missed', () => Date.now() > registered + 4000);

    await cluster.worker('w');
    const slots = await until('two runs', async () => {
      const runs = (await runsOf(project)).filter(({ kind, status }) => kind === 'batch' && status === 'succeeded');
      return runs.length >= 2 ? runs.reverse().map(({ runTime }) => Date.parse(runTime?.at ?? '')) : undefined;
    });
    assert.ok(
      slots.every((slot, at) => slot % 2000 === 0 && slot > (slots[at - 1] ?? registered + 2000)),
      String(slots),
    );

    await handle.pause();
    cluster.catalog({ days: {} }, { batches: { often: { schedule: '15 3 * * *', timezone: 'Asia/Tokyo', steps } } });
    assert.match((await project.run('schedule', '--once')).stderr, /where it is paused/);
    const { info, state } = await until('the change', () =>
      handle.describe().then((it) => (it.spec.timezone === 'Asia/Tokyo' ? it : undefined)),
    );
    assert.deepEqual([state.paused, info.nextActionTimes[0]?.toISOString().slice(11, 16)], [true, '18:15']);

    cluster.catalog({ days: {} }, { batches: { often: { steps } } });
    await until('the removal', async () =>
      /no longer scheduled/.test((await project.run('schedule', '--once')).stderr),
    );
    await until('it to be gone', () =>
      handle.describe().then(
        () => false,
        () => true,
      ),
    );
  });

  it("fire a past date once, as the slot's day in the batch's zone, while the controller merges", async () => {
    const cluster = await createCluster(SOURCE);
    const { project } = cluster;
    await project.target.query(`create schema sap; ${stagingTable('s')} insert into sap.s values (1, 1, 'I', 'x')`);
    const replications = { sap: { timestampField: 'ts', changeField: 'op', tables: { s: { candidateKey: ['id'] } } } };
    const batches = { past: { schedule: '2020-01-03 01:00', timezone: 'Asia/Tokyo', steps } };
    cluster.catalog({ days: { where: 'day = $run_date' } }, { replications, batches });
    await cluster.worker('w');
    const { runs } = await project.json('schedule', '--once');
    assert.deepEqual(
      runs.map(({ kind }) => kind),
      ['merge'],
    );
    const run = await cluster.ended((await cluster.latest('batch')).runId);
    assert.deepEqual(await project.target.query('select day::text from shop.days'), [['2020-01-03']]);

    await cluster.histories(run);
    await project.json('schedule', '--once');
    const handle = cluster.temporal.client.schedule.getHandle(`tidemark/${cluster.taskQueue}/default/past`);
    await handle.trigger();
    const second = await until('a second wake', async () => (await handle.describe()).info.recentActions[1]);
    await cluster.temporal.client.workflow.getHandle(second.action.workflow.workflowId).result();
    assert.equal((await runsOf(project)).filter(({ kind }) => kind === 'batch').length, 1);
  });

  const year = new Date().getUTCFullYear() + 1;
  for (const [schedule, timezone] of [
    ['30 2 * * *', 'Europe/Berlin'],
    ['30 1 * * 0', 'America/New_York'],
    ['15 2 * * *', 'Australia/Lord_Howe'],
    ['0 6 13 * 5', 'UTC'],
    ['0 6 1,15 */2 *', 'Asia/Kolkata'],
    ['0 0 L * *', 'UTC'],
    ['0 9 * * MON#2', 'UTC'],
    ['0 9 * * 7', 'UTC'],
    ['0 9 15W * *', 'UTC'],
    ['@weekly', 'America/Santiago'],
    [`${year}-06-01T10:00:00.5+02:00`, 'UTC'],
  ] as const) {
    it(`wake a worker at every slot of "${schedule}" in ${timezone}`, async () => {
      const { client } = await sharedTemporal();
      const [from, to] = [Date.UTC(year, 0), Date.UTC(year + 1, 0)];
      const action = { type: 'startWorkflow', workflowType: 'none', taskQueue: 'none' } as const;
      const spec = wakesOf({ schedule, timezone }, new Date());
      const handle = await client.schedule.create({
        scheduleId: schedule + timezone,
        spec,
        action,
        state: { paused: true },
      });
      const { startTime } = await client.workflowService.listScheduleMatchingTimes({
        namespace: 'default',
        scheduleId: handle.scheduleId,
        startTime: { seconds: (from / 1000) as never },
        endTime: { seconds: (to / 1000) as never },
      });
      await handle.delete();
      const wakes = new Set(startTime.map(({ seconds }) => Number(seconds)));
      const slots = nextSlots({ schedule, timezone }, new Date(from), 400).filter((slot) => slot.getTime() < to);
      assert.ok(slots.length > 0);
      assert.deepEqual(
        slots.filter((slot) => !wakes.has(Math.ceil(slot.getTime() / 1000))),
        [],
      );
    });
  }
});
