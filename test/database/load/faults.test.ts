import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { startPostgres } from '../../support/postgres';
import { changes, createProject, onlyObject, type Project } from '../../support/project';
import { until } from '../../support/until';
import { INCREMENTAL } from './tables';

/** The view `t` stops at the gate near its end, when the rows before have already left the server. */
const SOURCE = `${GATE_FUNCTION}
  create table base as select id, 'old' v, timestamptz '2024-01-01' as at from generate_series(1, 3000) id;
  create view t as select * from base where case when id = 2900 then gate() else true end;`;
const CHANGE = `update base set v = 'new', at = at + interval '1 day' * (1 + id % 2)`;
const SUMMARY = 'select v, count(*), count(distinct id) from shop.t group by v';
const BEFORE = [['old', '3000', '3000']];
const AFTER = [['new', '3000', '3000']];

const TRIGGERS = {
  merging:
    'create trigger hold before update on shop.t for each row when (new.id = 2900) execute function gate_trigger()',
  committing: `create constraint trigger hold after update on shop.t initially deferred
    for each row when (new.id = 2900) execute function gate_trigger()`,
};

async function gatedProject(): Promise<Project> {
  const project = await createProject(SOURCE);
  project.catalog({ t: { ...INCREMENTAL, candidateKey: 'id' } });
  return project;
}

/** Loads once, changes every source row, and holds a second load in the given phase. */
async function heldLoad(phase: 'staging' | keyof typeof TRIGGERS) {
  const project = await gatedProject();
  await project.load();
  await project.source.query(CHANGE);
  if (phase !== 'staging') await project.target.query(GATE_FUNCTION + TRIGGERS[phase]);
  const gate = await Gate.close(phase === 'staging' ? project.source : project.target);
  const running = project.start('load', '--json');
  const [pid] = await gate.reached();
  return { project, gate, running, pid };
}

async function assertRecovers(project: Project) {
  assert.deepEqual(await project.target.query(SUMMARY), BEFORE);
  assert.deepEqual(changes(await project.load()), { updated: 3000 });
  assert.deepEqual(await project.target.query(SUMMARY), AFTER);
}

describe('all or nothing', () => {
  for (const phase of ['staging', 'merging'] as const) {
    it(`is as before when killed while ${phase}, and shows the run as failed`, async () => {
      const { project, gate, running } = await heldLoad(phase);
      assert.deepEqual(await project.target.query(SUMMARY), BEFORE);
      assert.equal((await project.json('runs')).runs[0]?.status, 'running');
      running.kill('SIGKILL');
      await running.done;
      await gate.open();
      await disconnected(project.target);
      assert.equal((await project.json('runs')).runs[0]?.status, 'failed');
      await assertRecovers(project);
    });

    it(`rolls back on Ctrl-C while ${phase}`, async () => {
      const { project, gate, running } = await heldLoad(phase);
      running.kill('SIGINT');
      const result = await running.done;
      assert.notEqual(result.code, 0);
      const run = jsonOf<RunReport>(result);
      assert.deepEqual([run.status, onlyObject(run).status], ['aborted', 'aborted']);
      assert.equal((await project.json('runs', run.runId)).runs[0]?.status, 'aborted');
      await gate.open();
      await assertRecovers(project);
    });

    it(`starts again when its connection ends while ${phase}`, async () => {
      const { project, gate, running, pid } = await heldLoad(phase);
      await (phase === 'staging' ? project.source : project.target).query('select pg_terminate_backend($1)', [pid]);
      await until('another attempt', async () => !(await gate.reached()).includes(pid ?? ''));
      assert.deepEqual(await project.target.query(SUMMARY), BEFORE);
      await gate.open();
      const result = await running.done;
      assert.match(result.stderr, /trying again.*was lost/);
      assert.deepEqual([result.code, changes(onlyObject(jsonOf(result)))], [0, { updated: 3000 }]);
      assert.deepEqual(await project.target.query(SUMMARY), AFTER);
    });
  }

  it('has rows, watermark and result in step when killed before it hears of its commit', async () => {
    const { project, gate, running } = await heldLoad('committing');
    running.kill('SIGSTOP');
    await gate.open();
    await until('the commit', async () => (await project.target.value(SUMMARY)) === 'new');
    running.kill('SIGKILL');
    await running.done;
    await disconnected(project.target);
    const [killed] = (await project.json('runs')).runs;
    assert.deepEqual(
      killed?.objects.map(({ status, updated }) => [status, updated]),
      [['succeeded', 3000]],
    );
    const next = await project.load();
    assert.deepEqual([next.read, changes(next)], [1500, {}]);
    assert.deepEqual(await project.target.query(SUMMARY), AFTER);
  });

  it('leaves no table when a first load is killed', async () => {
    const project = await gatedProject();
    const gate = await Gate.close(project.source);
    const running = project.start('load');
    await gate.reached();
    running.kill('SIGKILL');
    await running.done;
    await gate.open();
    assert.equal(await project.target.value(`select to_regclass('shop.t')`), null);
    assert.deepEqual(changes(await project.load()), { inserted: 3000 });
  });

  it('fails when the target refuses the commit', async () => {
    const project = await gatedProject();
    await project.load();
    await project.source.query(CHANGE);
    await project.target.query(`create table allowed (v text primary key); insert into allowed values ('old');
      alter table shop.t add constraint only_allowed foreign key (v) references allowed initially deferred`);
    assert.match(await project.loadError(), /only_allowed/);
    await project.target.query(`insert into allowed values ('new')`);
    await assertRecovers(project);
  });

  it('is as before when the target server crashes in mid-read', async () => {
    const server = await startPostgres({ settings: { synchronous_commit: 'on' } });
    try {
      const project = await gatedProject();
      project.env.LAKE_URL = server.admin.url;
      await project.load();
      await project.source.query(CHANGE);
      const gate = await Gate.close(project.source);
      const running = project.start('load', '--json');
      await gate.reached();
      await server.kill();
      await gate.open();
      const result = await running.done;
      assert.deepEqual([result.code, jsonOf<RunReport>(result).status], [1, 'failed']);
      await server.start();
      assert.deepEqual(await server.admin.query(SUMMARY), BEFORE);
      await project.load();
      assert.deepEqual(await server.admin.query(SUMMARY), AFTER);
    } finally {
      server.remove();
    }
  });

  it('makes a second load of the same table wait', async () => {
    const project = await createProject(SOURCE);
    project.catalog({ t: { mergeStrategy: 'append' } });
    const gate = await Gate.close(project.source);
    const first = project.start('load', '--json');
    await gate.reached();
    const second = project.start('load', '--json');
    const waiting = `select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
    await until('the second load to wait', async () => (await project.target.value(waiting)) === '1');
    await gate.open();
    const results = await Promise.all([first.done, second.done]);
    assert.deepEqual(
      results.map(({ code }) => code),
      [0, 0],
    );
    assert.deepEqual(
      results.map((result) => changes(onlyObject(jsonOf(result)))),
      [{ inserted: 3000 }, {}],
    );
    assert.deepEqual(await project.target.query(SUMMARY), BEFORE);
  });
});
