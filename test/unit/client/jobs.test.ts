import assert from 'node:assert/strict';
import { join } from 'node:path';
import { runInEngineProcess } from '../../../client/src/engine/engine-process';
import { JobProgress } from '../../../client/src/engine/job-progress';
import { runSummary } from '../../../client/src/engine/report-text';
import { withoutLinks } from '../../../client/src/common/wording';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';

function object(name: string, more: Partial<ObjectReport> = {}): ObjectReport {
  const counts = { read: 0, inserted: 0, updated: 0, deleted: 0, rejected: 0 };
  return { name, status: 'succeeded', error: null, warnings: [], ...counts, ...more };
}

describe("the editor's jobs", () => {
  it('moves the bar only forward, and to the end, when objects interleave and outgrow their estimates', () => {
    const progress = new JobProgress();
    progress.advance({ type: 'run.started', runId: '1', environment: 'default', target: 'lake', objects: ['a', 'b'] });
    const steps = [
      progress.advance({ type: 'object.progress', name: 'a', phase: 'reading', rows: 500, estimatedRows: 100 }),
      progress.advance({ type: 'object.progress', name: 'b', phase: 'reading', rows: 7, estimatedRows: null }),
      progress.advance({ type: 'object.progress', name: 'a', phase: 'waiting', rows: 0, estimatedRows: 100 }),
      progress.advance({ type: 'object.finished', report: object('b') }),
      progress.advance({ type: 'object.finished', report: object('a') }),
    ];
    assert.deepEqual(
      steps.map(({ increment }) => Math.round(increment ?? NaN)),
      [45, 0, 0, 50, 5],
    );
  });

  it('sums up a partly failed load with only what committed, and its first error', () => {
    const objects = [
      object('a', { read: 1200, inserted: 3, warnings: ['Late.'] }),
      object('b', { status: 'failed', read: 9, error: 'No key.' }),
    ];
    const report = { kind: 'load', status: 'failed', environment: 'prod', target: 'lake', error: null, objects };
    assert.equal(
      runSummary(report as RunReport),
      'Load failed: 1 of 2 objects failed, 1 succeeded (1,200 rows read, 3 inserted), 1 warning. b: No key. Environment prod, target lake.',
    );
  });

  it('keeps a name that looks like a link from becoming one', () => {
    assert.doesNotMatch(withoutLinks('[a](command:a) [b](command:b)'), /\]\(/);
  });

  it('reports an engine that dies without an answer, with what it printed', async () => {
    let printed = '';
    const running = runInEngineProcess(
      join(__dirname, 'no-such-engine.js'),
      { kind: 'check', request: {}, scope: { folder: __dirname } },
      { signal: new AbortController().signal, onEvent: () => assert.fail(), onOutput: (text) => (printed += text) },
    );
    await assert.rejects(running, /stopped before it finished \(exit code 1\)/);
    assert.match(printed, /Cannot find module/);
  });
});
