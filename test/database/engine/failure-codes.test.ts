import assert from 'node:assert/strict';
import { REMEDIES } from '../../../client/src/engine/remedies';
import { runJob } from '../../../server/src/engine/run-job';
import { withRemedies } from '../../../server/src/protocol/failure';
import type { JobEvent } from '../../../server/src/protocol/runs';
import { createProject, onlyObject } from '../../support/project';

describe('a failure with a code', () => {
  it('gets its remedy from each front end, also when the run is looked up later', async () => {
    const project = await createProject(`create table t (id int primary key, v text); insert into t values (1, 'a')`);
    project.catalog({ t: {} });
    await project.load();
    await project.source.query('delete from t');

    const events: JobEvent[] = [];
    const context = { folder: project.folder, env: project.env, signal: new AbortController().signal };
    const run = await runJob('load', { selectors: [] }, { ...context, emit: (event) => events.push(event) });
    assert.deepEqual(onlyObject(run).failure, { code: 'brake' });
    assert.doesNotMatch(onlyObject(run).error ?? '', /--|Load with/);
    assert.match(onlyObject(withRemedies(run, REMEDIES)).error ?? '', /would empty .* use "Load with Options..."/);
    const [stored] = (await project.json('runs', run.runId)).runs;
    assert.match(onlyObject(stored).error ?? '', /would empty .* load with --allow-deletes\.$/);

    const types = [...new Set(events.map(({ type }) => type))];
    assert.deepEqual(types, ['run.started', 'object.progress', 'object.finished', 'run.finished']);
  });
});
