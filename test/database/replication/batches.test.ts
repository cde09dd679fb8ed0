import assert from 'node:assert/strict';
import { callTask, createStaging, replicate, stagingTable } from '../../support/replication';

describe("a merge's batch", () => {
  it('has its highest timestamp noted, by the order of its type and less its rejects', async () => {
    const cases = {
      number: ['integer', '9', '10', '11'],
      label: ['varchar(5)', 'a', 'b', 'c'],
      position: ['pg_lsn', '0/F', '0/10', '0/11'],
      identifier: ['uuid', ...[1, 2, 3].map((last) => `00000000-0000-0000-0000-00000000000${last}`)],
    };
    const tables = Object.entries(cases);
    const project = await createStaging(
      tables
        .map(
          ([name, [type, low, high, rejected]]) => `create table sap.${name} (id integer, ts ${type}, op text);
            insert into sap.${name} values (1, '${high}', 'I'), (2, '${low}', 'I'), (3, '${rejected}', '?');`,
        )
        .join(''),
    );
    replicate(project, Object.fromEntries(tables.map(([name]) => [name, { rejectionThreshold: 1 }])));
    await project.json('merge');
    for (const [name, [, low, high]] of tables) {
      await project.target.query(`insert into sap.${name} values (4, '${low}', 'I')`);
      await callTask(project, name);
      const noted = await project.target.query(`select highest from _tidemark.merges where name = 'sap.${name}'`);
      assert.deepEqual(noted, [[high], [high]], name);
    }
  });

  it("is merged alike when it is large enough to be compiled, and leaves the caller's settings", async () => {
    const project = await createStaging(stagingTable('t'));
    replicate(project, { t: {} });
    await project.json('merge');
    await project.target.query(`
      insert into sap.t select n % 1000, n, case when n > 199900 then 'D' else 'U' end, n
      from generate_series(1, 200000) n`);
    const session = await project.target.session();
    await session.query('begin; set local jit = off; call sap.t_task()');
    assert.deepEqual(await session.query('show jit'), [['off']]);
    await session.query('commit');
    assert.deepEqual(
      await project.target.query(`
        select _deleted, count(*), min(v), max(v) from sap.t_merge group by 1 order by 1`),
      [
        ['f', '900', '199001', '199900'],
        ['t', '100', '198901', '199000'],
      ],
    );
  });
});
