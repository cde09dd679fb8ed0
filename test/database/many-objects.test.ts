import assert from 'node:assert/strict';
import { createProject } from '../support/project';

describe('a load of many objects', () => {
  it('prints no warning of Node, however many connections it has open', async () => {
    const tables = Array.from({ length: 10 }, (_, n) => `create table t${n} as select 1 as id`);
    const project = await createProject(tables.join(';'));
    const names = ['a', 'b', 'c'];
    const connections = { lake: '${LAKE_URL}', ...Object.fromEntries(names.map((name) => [name, '${SHOP_URL}'])) };
    const sources = Object.fromEntries(names.map((name) => [name, { objects: { '*': {} } }]));
    project.catalog({}, {}, { connections, sources });
    for (const args of [[], ['--jobs', '12']]) {
      const { code, stderr } = await project.run('load', ...args);
      assert.deepEqual([code, stderr.replace(/^\[\d+\/30\] .*\n/gm, '')], [0, '']);
    }
  });
});
