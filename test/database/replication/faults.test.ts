import assert from 'node:assert/strict';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { onlyObject, type Project } from '../../support/project';
import { callTask, createStaging, replicate, rowsOf, stagingTable, waiting } from '../../support/replication';
import { until } from '../../support/until';

/** Record 1 is merged and record 2 waits. The next merge stops at the gate, with its records read. */
async function gated(): Promise<{ project: Project; gate: Gate }> {
  const project = await createStaging(`${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'a')`);
  replicate(project, { t: { rejectionThreshold: 1 } });
  await project.json('merge');
  await project.target.query(`${GATE_FUNCTION}
    create trigger gate before insert on sap.t_merge for each row execute function public.gate_trigger();
    insert into sap.t values (2, 1, 'I', 'a')`);
  return { project, gate: await Gate.close(project.target) };
}

const ids = async (project: Project, relation: string) => (await rowsOf(project, relation, 'id')).flat().join();
const insert = (id: number) => `insert into sap.t values (${id}, 1, 'I', 'a');`;

function lockWaiters(project: Project, count: number): Promise<boolean> {
  const sql = `select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  return until(`${count} to wait for a lock`, async () => Number(await project.target.value(sql)) >= count);
}

const MERGERS: Record<string, (project: Project) => Promise<unknown>> = {
  merge: (project) => project.json('merge'),
  'the task': (project) => callTask(project, 't'),
};

for (const [name, merge] of Object.entries(MERGERS)) {
  describe(`while ${name} runs`, () => {
    it('no writer or reader waits, and what commits during or after it is merged by the next', async () => {
      const { project, gate } = await gated();
      const [during, after] = [await project.target.session(), await project.target.session()];
      await during.query(`begin; ${insert(3)}`);
      await after.query(`begin; ${insert(4)}`);
      await project.target.query(insert(5));

      const merging = merge(project);
      await gate.reached();
      await during.query('commit');
      await project.target.query(`set lock_timeout = '10s'; ${insert(6)} select from sap.t_view`);
      assert.equal(await ids(project, 't_view'), '1,2,3,5,6');
      await gate.open();
      await merging;
      await after.query('commit');

      assert.equal(await ids(project, 't_view'), '1,2,3,4,5,6');
      await merge(project);
      assert.deepEqual([await ids(project, 't_merge'), await waiting(project, 't')], ['1,2,3,4,5,6', 0]);
    });

    it('a second call of the task takes its turn, and no record is rejected twice', async () => {
      const { project, gate } = await gated();
      await project.target.query(`insert into sap.t values (9, 1, 'X', 'odd flag')`);
      const first = merge(project);
      await gate.reached();
      await project.target.query(insert(3));
      const second = callTask(project, 't');
      await Promise.race([second, lockWaiters(project, 2)]);
      await gate.open();
      await Promise.all([first, second]);

      await callTask(project, 't');
      assert.deepEqual([await ids(project, 't_merge'), await waiting(project, 't')], ['1,2,3', 0]);
      assert.equal(JSON.stringify(await project.json('rejects', 'sap.t')).match(/odd flag/g)?.length, 1);
    });
  });
}

describe('a merge that is interrupted', () => {
  for (const signal of ['SIGKILL', 'SIGINT'] as const) {
    it(`by ${signal} changes nothing, and the next one merges each record once`, async () => {
      const { project, gate } = await gated();
      await project.target.query(`insert into sap.t values (1, 2, 'D', null), (9, 1, 'X', 'odd flag')`);
      const running = project.start('merge');
      await gate.reached();
      running.kill(signal);
      assert.notEqual((await running.done).code, 0);
      await gate.open();
      await disconnected(project.target);
      assert.deepEqual(await rowsOf(project, 't_merge', 'id, _deleted'), [['1', 'f']]);
      assert.equal(await waiting(project, 't'), 3);

      const { read, inserted, deleted, rejected } = onlyObject(await project.json('merge'));
      assert.deepEqual({ read, inserted, deleted, rejected }, { read: 3, inserted: 1, deleted: 1, rejected: 1 });
      assert.deepEqual([await ids(project, 't_view'), await waiting(project, 't')], ['2', 0]);
    });
  }
});

describe('the first merge', () => {
  it('misses no record of a transaction that was open before there was a stream', async () => {
    const project = await createStaging(stagingTable('t') + insert(1));
    replicate(project, { t: {} });
    const writer = await project.target.session();
    await writer.query(`begin; ${insert(2)}`);
    const merging = project.json('merge');
    await Promise.race([merging, lockWaiters(project, 1)]);
    await writer.query(`${insert(3)} commit`);
    await merging;
    await callTask(project, 't');
    assert.equal(await ids(project, 't_merge'), '1,2,3');
  });
});
