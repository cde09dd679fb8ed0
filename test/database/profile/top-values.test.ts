import assert from 'node:assert/strict';
import { createProject } from '../../support/project';
import { profileOf } from './jobs';

describe("an estimated profile's top values", () => {
  it('are only those that the sample can support', async () => {
    const project = await createProject(`create table t as select n as id, n % 6000 as fours, n % 200 as even,
      case when n % 20 = 0 then 0 else n end as skewed, n % 2 as halves from generate_series(1, 24000) n`);
    project.catalog({ t: {} });
    await project.load();
    const tops = async (...args: string[]) =>
      (await profileOf(project, ...args)).fields.map(({ top }) => top.map(({ value }) => value).sort());
    assert.deepEqual(await tops(), [[], [], [], ['0'], ['0', '1']]);
    // As the first release stored them.
    await project.target.query(
      `update _tidemark.profiles set profile = jsonb_set(profile, '{fields,1,top}', '[{"value": "7", "count": 47}]')`,
    );
    assert.deepEqual((await tops())[1], []);
    assert.deepEqual((await profileOf(project, '--exact')).field.fours?.top[0], { value: '0', count: 4 });
  });
});
