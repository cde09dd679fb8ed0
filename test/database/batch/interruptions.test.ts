import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import type { Project } from '../../support/project';
import { until } from '../../support/until';
import { runsOf, statuses, withBatches } from './fixture';

const restart = async (project: Project, runId = '') =>
  jsonOf<RunReport>(await project.run('batch', 'restart', runId, '--json'));

describe('a restarted populate step that appends', () => {
  const appending = (schemas: object) =>
    withBatches({ b: { steps: [{ populate: 'qa' }] } }, { workspaces: { qa: { writeMode: 'append', schemas } } });

  it('leaves out the schemas that it had completed', async () => {
    const project = await appending({ one: { shop: ['slow'] }, two: { shop: ['broken'] } });
    const failed = jsonOf<RunReport>(await project.run('batch', 'run', 'b', '--json'));
    assert.deepEqual([failed.status, failed.objects[0]?.inserted], ['failed', 20_000]);
    await project.source.query('update divisor set n = 1');
    const restarted = await restart(project, failed.runId);
    assert.deepEqual([restarted.status, restarted.objects[0]?.inserted], ['succeeded', 1]);
    assert.equal(await project.target.value('select count(*) from one.slow'), '20000');
  });

  it('leaves out a schema that committed just before its process died', async () => {
    const project = await appending({ one: { shop: ['slow'] } });
    await project.json('populate', 'qa', '--structure-only');
    await project.target.query(`${GATE_FUNCTION} create constraint trigger gate after insert on one.slow
      initially deferred for each row when (new.id = 1) execute function public.gate_trigger()`);
    const gate = await Gate.close(project.target);
    const running = project.start('batch', 'run', 'b');
    await gate.reached();
    running.kill('SIGSTOP');
    await gate.open();
    await until('the commit', async () => (await project.target.value('select count(*) from one.slow')) !== '0');
    running.kill('SIGKILL');
    await disconnected(project.target);

    const restarted = await restart(project, (await runsOf(project)).find(({ kind }) => kind === 'batch')?.runId);
    assert.equal(restarted.status, 'succeeded');
    assert.equal(await project.target.value('select count(*) from one.slow'), '20000');
    assert.equal(await project.target.value('select count(*) from pg_largeobject_metadata'), '0');
  });
});

describe('a batch whose sessions in the target are ended', () => {
  const END_SESSIONS = `select pg_terminate_backend(pid, 60000) from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend' and application_name <> 'test'`;

  async function held() {
    const project = await withBatches({ b: { steps: [{ load: 'shop.slow' }, { load: 'shop.a' }] } });
    const gate = await Gate.close(project.source);
    const running = project.start('batch', 'run', 'b', '--json');
    await gate.reached();
    return { project, gate, running };
  }

  it('takes its lock again, and goes on', async () => {
    const { project, gate, running } = await held();
    await project.target.query(END_SESSIONS);
    await until('it to be alive', async () => (await runsOf(project)).at(-1)?.status === 'running');
    assert.match((await project.run('batch', 'run', 'b')).stderr, /already running/);
    await gate.open();
    assert.deepEqual(statuses(jsonOf(await running.done)), ['succeeded', 'succeeded', 'succeeded']);
  });

  it('stops if another run has started meanwhile', async () => {
    const { project, gate, running } = await held();
    running.kill('SIGSTOP');
    await project.target.query(END_SESSIONS);
    const second = project.start('batch', 'run', 'b', '--json');
    await gate.reached(2);
    running.kill('SIGCONT');
    const first = jsonOf<RunReport>(await running.done);
    assert.deepEqual(statuses(first), ['aborted', 'aborted', 'skipped']);
    assert.match(first.error ?? '', /Another run of "b" started/);
    await gate.open();
    assert.equal(jsonOf<RunReport>(await second.done).status, 'succeeded');
  });
});
