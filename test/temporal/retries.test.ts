import assert from 'node:assert/strict';
import type { RunReport } from '../../server/src/protocol/runs';
import { statuses } from '../database/batch/fixture';
import { jsonOf } from '../support/cli';
import { Gate, GATE_FUNCTION } from '../support/gate';
import { stagingTable } from '../support/replication';
import { until } from '../support/until';
import { createCluster, gatedView, type Cluster } from './cluster';

const APPENDING = { qa: { writeMode: 'append', schemas: { one: { shop: ['log'] } } } };

/** Holds at the gate each transaction that reaches its COMMIT after writing to the table. */
const gateAtCommit = (table: string) => `${GATE_FUNCTION}
  create constraint trigger gate after insert on ${table} initially deferred for each row execute function public.gate_trigger()`;

/** Freezes the worker while its COMMIT waits, lets that through, and has another worker take over. */
async function commitUnheard(cluster: Cluster, table: string, committed: string): Promise<RunReport> {
  const { project } = cluster;
  await project.target.query(gateAtCommit(table));
  const gate = await Gate.close(project.target);
  const worker = await cluster.worker('first');
  const caller = cluster.impatient('batch', 'run', 'night');
  await gate.reached();
  worker.kill('SIGSTOP');
  await gate.open();
  await until('the commit', async () => (await project.target.value(committed)) === 't');
  worker.kill('SIGKILL');
  // A repeat would bring this row too.
  await project.source.query(`insert into log values ('late')`);
  await cluster.worker('second');
  return jsonOf(await caller.done);
}

describe('an activity that is retried', function () {
  this.timeout(600_000);

  it('does not repeat a load that had committed', async () => {
    const cluster = await createCluster(`create table log (v text); insert into log values ('a')`);
    cluster.catalog({ log: {} }, { batches: { night: { steps: [{ load: 'shop' }] } } });
    await cluster.project.load();
    await cluster.project.source.query(`insert into log values ('b')`);
    const run = await commitUnheard(cluster, '_tidemark.run_objects', 'select count(*) = 2 from shop.log');
    assert.deepEqual(statuses(run), ['succeeded', 'succeeded']);
    assert.deepEqual(await cluster.project.rows('log', 'v'), [['a'], ['b']]);
  });

  it('does not repeat a merge that had committed', async () => {
    const cluster = await createCluster('create table log (v text)');
    const { project } = cluster;
    const replications = { sap: { timestampField: 'ts', changeField: 'op', tables: { s: { candidateKey: ['id'] } } } };
    cluster.catalog({ log: {} }, { replications, batches: { night: { steps: [{ merge: 'sap' }] } } });
    await project.target.query(`create schema sap; ${stagingTable('s')}`);
    await project.json('merge');
    await project.target.query(`truncate _tidemark.merges; insert into sap.s values (1, 1, 'I', 'x')`);
    const run = await commitUnheard(cluster, '_tidemark.merges', 'select count(*) = 1 from _tidemark.merges');
    assert.deepEqual([run.status, run.objects[0]?.inserted], ['succeeded', 1]);
    assert.equal(await project.target.value('select count(*) from _tidemark.merges'), '1');
  });

  it('does not append again to a schema that had committed', async () => {
    const cluster = await createCluster(`create table log (v text); insert into log values ('a'), ('b')`);
    const { project } = cluster;
    cluster.catalog({ log: {} }, { workspaces: APPENDING, batches: { night: { steps: [{ populate: 'qa' }] } } });
    await project.json('populate', 'qa', '--structure-only');
    const run = await commitUnheard(cluster, 'one.log', 'select count(*) = 2 from one.log');
    assert.deepEqual([run.status, run.objects[0]?.inserted], ['succeeded', 2]);
    assert.equal(await project.target.value('select count(*) from one.log'), '2');
    assert.equal(await project.target.value('select count(*) from pg_largeobject_metadata'), '0');
  });

  it('shuts out a frozen worker, which adds nothing once it wakes', async () => {
    const cluster = await createCluster(gatedView('log'));
    const { project } = cluster;
    const batches = { night: { steps: [{ populate: 'qa' }] } };
    cluster.catalog({ log: {} }, { workspaces: APPENDING, batches }, { connectionLimit: 1 });
    const gate = await Gate.close(project.source);
    const frozen = await cluster.worker('first');
    const caller = cluster.impatient('batch', 'run', 'night');
    await gate.reached();
    frozen.kill('SIGSTOP');
    await gate.open();
    await cluster.worker('second');
    assert.deepEqual(statuses(jsonOf(await caller.done)), ['succeeded', 'succeeded']);

    frozen.kill('SIGCONT');
    frozen.kill('SIGTERM');
    assert.match((await frozen.done).stderr, /interrupted and rolled back|Connection/);
    assert.equal(await project.target.value('select count(*) from one.log'), '20000');
  });

  it('carries on after the target has ended every session', async () => {
    const cluster = await createCluster(gatedView('log'));
    const { project } = cluster;
    cluster.catalog({ log: {} }, { batches: { night: { steps: [{ load: 'shop' }, { verify: 'shop' }] } } });
    const gate = await Gate.close(project.source);
    await cluster.worker('w');
    const running = cluster.report('batch', 'run', 'night');
    await gate.reached();
    await project.target.query(`select pg_terminate_backend(pid) from pg_stat_activity
      where datname = current_database() and application_name <> 'test'`);
    await gate.open();
    assert.deepEqual(statuses(await running), Array(3).fill('succeeded'));
  });
});
