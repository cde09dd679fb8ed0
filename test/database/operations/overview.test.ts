import assert from 'node:assert/strict';
import { overviewModel } from '../../../client/src/engine/overview-model';
import { runJob } from '../../../server/src/engine/run-job';
import { createProject, type Project } from '../../support/project';

async function read(project: Project) {
  const context = { folder: project.folder, signal: new AbortController().signal, emit: () => undefined };
  const report = await runJob('status', { selectors: [], details: true }, { ...context, secrets: project.env });
  const sources = [{ name: 'shop', selector: 'shop', connection: 'shop', errors: 0 }];
  const { overview } = overviewModel(report, { sources, replications: [] }, new Date());
  const row = overview.rows.find(({ name }) => name === 'shop.public.t');
  assert.ok(report.details && row);
  return { details: report.details, overview, row };
}

describe("the Overview's data", () => {
  it('has recent runs, failed checks, differences and the next slots', async () => {
    const project = await createProject(`create table t (id int primary key, v text); insert into t values (1, 'a')`);
    const batches = { nightly: { schedule: '0 2 * * *', steps: [{ load: 'shop' }] } };
    project.catalog({ t: { freshness: '1h', checks: [{ notNull: ['v'] }] } }, {}, { batches });
    await project.json('batch', 'run', 'nightly');
    const first = await read(project);
    assert.deepEqual(first.overview.verdict, { tone: 'ok', text: 'All 2 ok' });
    assert.equal(first.details.lines['batch nightly']?.recent[0]?.read, 1);
    assert.deepEqual([first.details.upcoming.length, first.details.isExclusive], [3, false]);
    assert.ok(Date.parse(first.details.nextStaleAt ?? '') <= Date.parse(first.row.lastSuccess ?? '') + 3_600_000);

    await project.source.query('insert into t values (777777777, null)');
    await project.run('verify');
    assert.equal((await read(project)).overview.verdict.text, '1 with warnings');
    await project.failedRun();
    const { details, row, overview } = await read(project);
    assert.deepEqual(
      row.recent.map(({ failed }) => failed),
      [false, true],
    );
    assert.deepEqual(overview.cards[0]?.items[0]?.text, 'shop.public.t: notNull: v (1 row)');
    assert.doesNotMatch(JSON.stringify(details), /777777777/);

    await project.source.query(`update t set v = 'b'`);
    await project.load();
    assert.deepEqual((await read(project)).row.notes, []);
    assert.equal('details' in (await project.json('status')), false);
  });

  it('has the drift that holds a load, with its remedy, until it is extracted', async () => {
    const project = await createProject('create table t (id int primary key)');
    project.catalog({ t: {} }, { drift: 'hold' });
    await project.json('extract');
    await project.load();
    await project.source.query('alter table t add column v text');
    await project.failedRun();
    const held = await read(project);
    assert.deepEqual([held.details.drifted, held.row.actions[0]?.label], [['shop'], 'Extract Metadata']);
    await project.json('extract');
    assert.deepEqual((await read(project)).details.drifted, []);
  });
});
