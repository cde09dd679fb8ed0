import assert from 'node:assert/strict';
import { forEditor, inEditorTerms } from '../../../client/src/engine/remedies';
import { runSummary } from '../../../client/src/engine/report-text';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';

function object(name: string, more: Partial<ObjectReport> = {}): ObjectReport {
  const counts = { read: 0, inserted: 0, updated: 0, deleted: 0, rejected: 0 };
  return { name, status: 'succeeded', error: null, warnings: [], ...counts, ...more };
}

const failed = (name: string, error: string, more: Partial<ObjectReport> = {}) =>
  object(name, { status: 'failed', error, ...more });

function summary(objects: ObjectReport[], more: Partial<RunReport> = {}): string {
  const status = objects.some(({ error }) => error) ? 'failed' : 'succeeded';
  const report = { kind: 'load', status, environment: 'e', target: 't', error: null, objects, ...more };
  return runSummary(report as RunReport).replace(' Environment e, target t.', '');
}

describe("a run's outcome in words", () => {
  it('counts and names the failures, and keeps them apart from what committed', () => {
    assert.equal(
      summary([object('a', { read: 7, inserted: 7 }), failed('b', 'Empty. Nothing was changed.'), failed('c', 'No.')]),
      'Load failed: 2 of 3 objects failed, 1 succeeded (7 rows read, 7 inserted). Failed: b, c. ' +
        'b: Empty. This table was not changed.',
    );
    assert.match(summary([...'abcde'].map((name) => failed(name, 'No.'))), /Failed: a, b, c and 2 more\. a: No\.$/);
  });

  it('blames the table that broke a population, and not one that was rolled back with it', () => {
    const objects = [failed('a', 'Rolled back.', { rolledBack: true }), failed('b', 'Too many.', { rejected: 4 })];
    assert.equal(
      summary(objects, { kind: 'populate', workspace: 'qa' }),
      'Populate qa failed: 1 of 2 tables failed (4 rejected rows), 1 rolled back. b: Too many.',
    );
  });

  it("does not count a restart's finished steps against it", () => {
    const objects = [object('1', { status: 'skipped', runId: 'earlier' }), object('2', { read: 1 })];
    assert.equal(
      summary(objects, { kind: 'batch', batch: 'n' }),
      'Batch n succeeded: 2 steps, 1 done earlier, 1 row read.',
    );
  });

  it('puts a dry run in the future', () => {
    assert.equal(
      summary([object('a', { read: 3, inserted: 2, deleted: 1 })], { dryRun: true }),
      'Dry run succeeded: 1 object, 3 rows read, 2 to insert, 1 to delete. Nothing was changed.',
    );
  });

  it('gives only the cause for a run that came to no object', () => {
    assert.equal(summary([], { status: 'failed', error: 'No target.' }), 'Load failed. No target.');
  });

  it("names the editor's commands, and not the command line's", () => {
    const texts = {
      'Fix the rows, which "tidemark rejects s.t" lists.': 'Fix the rows, which "Show Rejects" lists.',
      'Run "tidemark extract s", and then "tidemark load s."T x"".':
        'Run "Extract Metadata" on s, and then "Load" on s."T x".',
      'Run "tidemark load s.t --full" to remove them.':
        'Run "Load with Options..." on s.t as a full load to remove them.',
      'Run "tidemark load --purge-disabled --yes".': 'Run "Purge Disabled Fields...".',
      'Or run `tidemark extract` if it is new.': 'Or run "Extract Metadata" if it is new.',
      'It drops x. That needs --yes.': 'It drops x. A merge asks before it does that.',
      'They wait until "tidemark worker" runs.': 'They wait until "tidemark worker" runs.',
    };
    assert.deepEqual(Object.keys(texts).map(inEditorTerms), Object.values(texts));
  });

  it("leaves rows and a program's output as they are", () => {
    const text = 'See "tidemark runs".';
    const told = forEditor({ rows: [[text]], output: text, warnings: [text] });
    assert.deepEqual(told, { rows: [[text]], output: text, warnings: ['See "Open Monitor".'] });
  });
});
