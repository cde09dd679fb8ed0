import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from '../../../server/src/engine/run-job';
import type { JobEvent } from '../../../server/src/protocol/runs';
import { addEndedRuns } from '../../support/many-runs';
import { createProject } from '../../support/project';
import { until } from '../../support/until';

describe('following runs', () => {
  it('pages through runs that started at one instant, with none twice', async () => {
    const project = await createProject('create table a (id int primary key)');
    project.catalog({ a: {} });
    await project.load();
    await addEndedRuns(project.target, 9);
    const pageAt = (offset: string) => project.json('runs', '--offset', offset, '--limit', '6');
    const [first, second] = [await pageAt('0'), await pageAt('6')];
    assert.equal(new Set([...first.runs, ...second.runs].map(({ runId }) => runId)).size, 10);
    assert.deepEqual([second.page?.total, second.runs.length, second.runs.at(-1)?.kind], [10, 4, 'load']);
  });

  it("sees another process's run in an embedded target, without opening it", async () => {
    const project = await createProject('create table a (id int primary key)');
    project.catalog({ a: {} });
    project.env.LAKE_URL = 'embedded:lake';
    const stopper = new AbortController();
    const events: JobEvent[] = [];
    const context = { folder: project.folder, secrets: project.env, signal: stopper.signal };
    const watching = runJob('watch', { stagingSchemas: [] }, { ...context, emit: (event) => events.push(event) });
    try {
      await until('the first look', () => events.length === 1);
      assert.equal((await project.start('load').done).code, 0);
      await until('its end', () => {
        const last = events.at(-1);
        return events.length > 1 && last?.type === 'target.seen' && last.changed && last.running.length === 0;
      });
      const files = readdirSync(join(project.folder, '.tidemark', 'lake'));
      assert.deepEqual(
        files.filter((name) => name.startsWith('lock')),
        [],
      );
    } finally {
      stopper.abort();
      await watching;
    }
  });
});
