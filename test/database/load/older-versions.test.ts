import assert from 'node:assert/strict';
import { createProject } from '../../support/project';

describe('an incremental table whose source has gone back to an older version of a key', () => {
  it('follows it in a full load, and when the table was made anew', async () => {
    const made = (v: string, at: number) => `drop table if exists t; create table t as select 1 id, '${v}' v, ${at} n`;
    const project = await createProject(made('newest', 9));
    project.catalog({ t: { mergeStrategy: 'incremental', candidateKey: 'id', watermark: 'n' } });
    await project.load();
    await project.source.query(`update t set v = 'older', n = 5`);
    await project.load('--full');
    assert.deepEqual(await project.rows(), [['1', 'older']]);
    await project.source.query(made('oldest', 1));
    await project.load();
    assert.deepEqual(await project.rows(), [['1', 'oldest']]);
  });
});
