import assert from 'node:assert/strict';
import { changes } from '../../support/project';
import { INCREMENTAL, loaded, projectWith, TWO_ROWS } from './tables';

describe('a backfill', () => {
  it('refuses a range that cannot be meant, and writes nothing', async () => {
    const project = await projectWith(TWO_ROWS, INCREMENTAL);
    await project.load();
    await project.source.query(`update t set v = 'x'`);
    const refusal = async (...args: string[]) => {
      const { code, stdout, stderr } = await project.run('load', 'shop.t', ...args);
      assert.notEqual(code, 0);
      assert.equal(await loaded(project), '1:a 2:b');
      return stdout + stderr;
    };
    assert.match(await refusal('--from', 'soon'), /shop.public.t: "soon"/);
    assert.match(await refusal('--from', '2024-01-02', '--to', '2024-01-01'), /ends before it starts/);
    assert.match(await refusal('--from', '2024-01-01', '--full'), /full load.*or for a range/);
    project.catalog({ t: { ...INCREMENTAL, watermark: 'id' } });
    assert.match(await refusal('--to', '2024-01-01'), /2024-01-01/);
    project.catalog({ t: {} });
    assert.match(await refusal('--from', '1'), /no watermark/);
  });

  it('as the first load leaves the next one to read everything', async () => {
    const project = await projectWith(TWO_ROWS, INCREMENTAL);
    assert.deepEqual(changes(await project.load('shop.t', '--from', '2024-01-02')), { inserted: 1 });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
  });

  it('is a step of a batch, whose date can be given', async () => {
    const project = await projectWith(TWO_ROWS);
    const steps = [{ load: 'shop', from: '$run_date' }];
    project.catalog({ t: INCREMENTAL }, {}, { batches: { again: { steps } } });
    await project.json('batch', 'run', 'again', '--date', '2024-01-02');
    assert.equal(await loaded(project), '2:b');
    assert.equal((await project.run('batch', 'run', 'again', '--date', '2024-02-30')).code, 2);
  });

  it('takes no time of day for a date, and says when a range is empty', async () => {
    const project = await projectWith(`${TWO_ROWS}; alter table t alter at type date`, INCREMENTAL);
    assert.match((await project.run('load', 'shop.t', '--from', '2024-01-01 12:00')).stderr, /time of day/);
    const { warnings } = await project.load('shop.t', '--from', '2024-01-01 00:00', '--to', '2024-01-01');
    assert.match(warnings.join(), /range is empty/);
  });
});
