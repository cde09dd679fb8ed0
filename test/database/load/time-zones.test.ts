import assert from 'node:assert/strict';
import { createProject } from '../../support/project';

const ZONELESS = ['2024-07-01 12:00', '2024/07/01 12:00', 'July 1, 2024 12:00 PM', '20240701T120000'];
const ZONED = ['2024-07-01 10:00Z', '2024-07-01 10:00-00', '2024-07-01 05:00-05', '2024-07-01 07:00 ADT'];
const fields = { at: { type: 'timestamptz' }, v: { type: 'timestamptz' } };

describe('the zone of zoneless times', () => {
  for (const [server, timezone] of [['CET'], ['+02'], ["interval ''02:00''"], ['UTC', 'met']]) {
    it(`is two hours east in July, with the server in ${server} and timezone ${timezone ?? 'unset'}`, async () => {
      const project = await createProject(`create table t as
        select '2024-07-01 12:00'::timestamp as at, unnest(array['${[...ZONELESS, ...ZONED].join("', '")}']) as v`);
      await project.source.query(`alter database ${project.source.name} set timezone = '${server}'`);
      project.catalog({ 'public.t': { fields } }, { timezone });
      await project.load();
      assert.deepEqual(await project.target.query('select distinct at, v from shop.t'), [
        ['2024-07-01 10:00:00+00', '2024-07-01 10:00:00+00'],
      ]);
    });
  }

  it('cannot be a name that only JavaScript has', async () => {
    const project = await createProject();
    project.catalog({}, { timezone: 'IST' });
    const { code, stdout, stderr } = await project.run('check');
    assert.notEqual(code, 0);
    assert.match(stdout + stderr, /a time zone that databases know/);
  });
});
