import assert from 'node:assert/strict';
import { statuses } from '../database/batch/fixture';
import { until } from '../support/until';
import { createCluster } from './cluster';

const SOURCE = 'create table a (id int primary key); insert into a values (1)';
const steps = [{ load: 'shop' }];

describe('after an outage', function () {
  this.timeout(600_000);

  it('a slot fires however long its target was down, and Temporal is not told the cause', async () => {
    const cluster = await createCluster(SOURCE);
    const { project } = cluster;
    cluster.catalog({ a: {} }, { batches: { yearly: { schedule: '0 0 1 1 *', steps } } });
    await project.json('schedule', '--once');
    const worker = await cluster.worker('w');
    await project.target.query(`update _tidemark.batch_slots set settled_until = now() - interval '2 years'`);
    const elsewhere = await project.server.createDatabase();
    const admit = (allowed: boolean) =>
      elsewhere.query(`alter database ${project.target.name} allow_connections ${allowed}`);
    await admit(false);

    const { schedule, workflow } = cluster.temporal.client;
    const handle = schedule.getHandle(`tidemark/${cluster.taskQueue}/default/yearly`);
    await handle.trigger();
    const { action } = await until('the wake', async () => (await handle.describe()).info.recentActions[0]);
    const claim = await until('a failed attempt', async () => {
      const { raw } = await workflow.getHandle(action.workflow.workflowId).describe();
      return raw.pendingActivities?.find(({ lastFailure }) => lastFailure);
    });
    // Zero is Temporal's word for no limit.
    assert.equal(claim.maximumAttempts, 0);
    const { message, stackTrace, cause } = claim.lastFailure ?? {};
    assert.deepEqual(
      [message, stackTrace, cause ?? null],
      ["The attempt failed. The worker's log says why.", '', null],
    );

    await admit(true);
    await project.server.dropDatabase(elsewhere);
    await workflow.getHandle(action.workflow.workflowId).result();
    assert.deepEqual(statuses(await cluster.latest('batch')), ['succeeded', 'succeeded']);
    worker.kill('SIGTERM');
    assert.match((await worker.done).stderr, /not currently accepting connections/);
  });

  it("a step that a worker recorded after its batch's end does not stay running", async () => {
    const cluster = await createCluster(SOURCE);
    const { project } = cluster;
    cluster.catalog({ a: {} }, { batches: { night: { steps } } });
    const caller = project.start('batch', 'run', 'night');
    const { runId, workflow } = await cluster.latest('batch');
    await project.json('abort', runId);
    await caller.done;
    // What a worker writes that froze while it planned the step, and woke after the abort.
    await project.target.query(`
      insert into _tidemark.runs (run_id, kind, status, environment, target, started_at, details)
      select 'late', 'load', 'running', environment, target, now(), details || jsonb_build_object('parentRunId', run_id)
      from _tidemark.runs`);
    assert.equal((await cluster.run('late')).status, 'aborted');

    await cluster.temporal.client.workflow.getHandle(workflow?.id ?? '').terminate();
    await project.target.query(`update _tidemark.runs set abort_requested = false,
      status = case run_id when 'late' then 'running' else 'failed' end`);
    const { status, error } = await cluster.latest('load');
    assert.deepEqual([status, /ended before the run did/.test(error ?? '')], ['failed', true]);
  });
});
