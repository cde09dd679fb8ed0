import assert from 'node:assert/strict';
import { startPostgres } from '../../support/postgres';
import { Project } from '../../support/project';
import { callTask, createStaging, replicate, stagingTable, waiting } from '../../support/replication';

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

  it('takes a bulk that commits after a later write was merged, and one from another server', async () => {
    const project = await createStaging(stagingTable('t'));
    replicate(project, { t: {} });
    await project.json('merge');
    const bulk = (ts: number): string => `insert into sap.t select n, ${ts}, 'I' from generate_series(1, 20001) n`;
    const merged = async (): Promise<unknown> => {
      await callTask(project, 't');
      assert.equal(await waiting(project, 't'), 0);
      return project.target.query('select count(*), max(ts) from sap.t_merge');
    };
    const writer = await project.target.session();
    await writer.query(`begin; ${bulk(2)}`);
    await project.target.query(`insert into sap.t values (0, 1, 'I')`);
    assert.deepEqual(await merged(), [['1', '1']]);
    await writer.query('commit');
    assert.equal(await project.target.value('select count(*) from _tidemark.queue_1 where _tidemark_bulk'), '20001');
    assert.deepEqual(await merged(), [['20002', '2']]);

    await project.target.query(`${bulk(3)};
      update _tidemark.queue_1 set _tidemark_xid = '9999999999';
      update _tidemark.bulks_1 set _tidemark_xid = '9999999999';
      update _tidemark.replicas set floor_epoch = 'another'`);
    assert.deepEqual(await merged(), [['20002', '3']]);
    assert.equal(await project.target.value('select count(*) from _tidemark.bulks_1'), '0');
  });

  it('writes a table that outgrows memory in its own order, however its keys are scattered', async () => {
    const server = await startPostgres({ settings: { shared_buffers: '512kB', work_mem: '64kB' } });
    const project = new Project(server, server, await server.createDatabase(), await server.createDatabase());
    try {
      await project.target.query(`create schema sap; ${stagingTable('t')}
        insert into sap.t select n, 1, 'I', md5(n::text) from generate_series(1, 20000) n`);
      replicate(project, { t: {} });
      await project.json('merge');
      await project.target.query(`
        create index scatter on sap.t_merge (v); cluster sap.t_merge using scatter; analyze sap.t_merge;
        create table written (n serial, place tid);
        create function note() returns trigger language plpgsql as
          $$ begin insert into public.written (place) values (old.ctid); return null; end $$;
        create trigger note after update on sap.t_merge for each row execute function note();
        insert into sap.t select n, 2, case when n % 10 = 0 then 'D' else 'U' end, 'new'
        from generate_series(10001, 21000) n`);
      const session = await project.target.session();
      await session.query('begin; set local enable_material = off; call sap.t_task()');
      const settings = `select current_setting('enable_hashjoin'), current_setting('enable_material')`;
      assert.deepEqual(await session.query(settings), [['on', 'off']]);
      await session.query('commit');
      assert.deepEqual(
        await project.target.query(`select count(*), count(*) filter (where place < before)
          from (select place, lag(place) over (order by n) as before from written) w`),
        [['10000', '0']],
      );
      assert.deepEqual(
        await project.target.query(`
          select count(*), count(*) filter (where _deleted), count(*) filter (where v = 'new' and not _deleted)
          from sap.t_merge`),
        [['21000', '1100', '9900']],
      );
    } finally {
      await project.remove();
      server.remove();
    }
  });
});
