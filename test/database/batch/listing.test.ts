import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { Gate } from '../../support/gate';
import { addEndedRuns } from '../../support/many-runs';
import { createProject } from '../../support/project';
import { runsOf, withBatches } from './fixture';

describe('the list of runs', () => {
  it('has a run for as long as it runs, and then among the latest to end', async () => {
    const project = await withBatches({ b: { steps: [{ load: 'shop.slow' }] } });
    const listed = async () =>
      (await runsOf(project)).filter(({ kind }) => kind !== 'merge').map(({ kind, status }) => `${kind} ${status}`);
    const gate = await Gate.close(project.source);
    const running = project.start('batch', 'run', 'b');
    await gate.reached();
    await project.target.query(`insert into _tidemark.runs (run_id, kind, status, environment, target, started_at)
      values ('died', 'verify', 'running', 'default', 'lake', now())`);
    await addEndedRuns(project.target, 51);
    assert.deepEqual(await listed(), ['load running', 'batch running']);
    assert.match((await project.run('runs')).stdout, /batch b +running/);
    await gate.open();
    await running.done;
    assert.deepEqual(await listed(), ['load succeeded', 'batch succeeded']);
    assert.equal((await runsOf(project)).length, 50);
  });

  it('has each run whose id was printed', async () => {
    const project = await createProject('create table t (id int)');
    project.catalog({ t: {} });
    const { SHOP_URL = '' } = project.env;
    const failures = async () => {
      project.env.SHOP_URL = SHOP_URL.replace(project.source.name, 'gone');
      const commands = ['load', 'extract', 'verify'];
      const results = await Promise.all(commands.map((command) => project.run(command, '--json')));
      const { stdout } = await project.run('load');
      project.env.SHOP_URL = SHOP_URL;
      return [...results.map((result) => jsonOf<RunReport>(result).runId), /^Run (\d\S+)/m.exec(stdout)?.[1] ?? null];
    };
    assert.deepEqual(await failures(), [null, null, null, null]);
    const { runId } = await project.json('load');
    const printed = [runId, ...(await failures())];
    assert.deepEqual((await runsOf(project)).map((run) => run.runId).sort(), printed.sort());
  });
});
