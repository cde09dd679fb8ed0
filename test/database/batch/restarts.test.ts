import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from '../../../server/src/engine/run-job';
import type { Project } from '../../support/project';
import { contextOf, statuses, withBatches } from './fixture';

const run = (project: Project, name = 'b') => runJob('batchRun', { name }, contextOf(project));
const restart = (project: Project, runId: string) => runJob('batchRestart', { runId }, contextOf(project));
const workspaces = { qa: { schemas: { qa: { shop: ['a'] } }, writeMode: 'append' } };

describe('a restart', () => {
  it('is refused once the batch has run again, and names the run to continue', async () => {
    const batches = { b: { steps: [{ load: 'shop.broken' }, { populate: 'qa' }] }, c: { steps: [{ load: 'shop.a' }] } };
    const project = await withBatches(batches, { workspaces });
    const [first, second] = [await run(project), await run(project)];
    await project.source.query('update divisor set n = 1');
    await assert.rejects(restart(project, first.runId), new RegExp(`tidemark batch restart ${second.runId}`));
    await run(project, 'c');
    const outcomes = await Promise.allSettled([restart(project, second.runId), restart(project, second.runId)]);
    assert.deepEqual(outcomes.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
    await assert.rejects(restart(project, first.runId), /a later run, .*, which has done the work/);
    await assert.rejects(restart(project, second.runId), /already restarted, .*, which has done the work/);
    assert.equal(await project.target.value('select count(*) from qa.a'), '2');
  });

  it('repeats what was made from the rows of a load that it repeats, but appends nothing twice', async () => {
    const steps = [
      { load: 'shop.broken', continueOnError: true },
      { publish: 'shop.broken', to: 'out.csv' },
      { populate: 'copy' },
      { populate: 'qa' },
    ];
    const copy = { schemas: { copy: { shop: ['broken'] } }, readFrom: 'target' };
    const project = await withBatches({ b: { steps } }, { workspaces: { ...workspaces, copy } });
    await project.source.query('update divisor set n = 1');
    await project.load('shop.broken');
    await project.source.query('update divisor set n = 0');
    const first = await run(project);
    assert.deepEqual(statuses(first), ['failed', 'failed', 'succeeded', 'succeeded', 'succeeded']);
    await project.source.query(`update divisor set n = 1; insert into divisor values (-1)`);
    const second = await restart(project, first.runId);
    assert.deepEqual(statuses(second), ['succeeded', 'succeeded', 'succeeded', 'succeeded', 'skipped']);
    const lines = readFileSync(join(project.folder, 'out.csv'), 'utf8').trim().split('\n');
    assert.deepEqual(lines.sort(), ['-1,x', '1,x', 'id,v']);
    const counts = 'select (select count(*) from copy.broken), (select count(*) from qa.a)';
    assert.deepEqual(await project.target.query(counts), [['2', '2']]);
  });
});
