import assert from 'node:assert/strict';
import { createProject, type Project } from '../../support/project';
import { createStaging, replicate, stagingTable } from '../../support/replication';

async function loaded(): Promise<Project> {
  const project = await createProject(
    `create table t (id int primary key, v varchar(20)); insert into t values (1, 'a')`,
  );
  project.catalog({ t: {} });
  await project.load();
  return project;
}

const DESCRIBED = `select relname, relkind, relowner::regrole, reloptions, obj_description(c.oid, 'pg_class'), relispopulated,
    array(select grantee::regrole || privilege_type || is_grantable from aclexplode(relacl) where grantee <> relowner order by 1),
    array(select concat(attname, attacl, atthasdef, col_description(c.oid, attnum)) from pg_attribute where attrelid = c.oid and attnum > 0),
    array(select tgname from pg_trigger where tgrelid = c.oid)
  from pg_class c where relnamespace = 'public'::regnamespace order by 1`;

describe('the views on a column that is widened', () => {
  it('are made again with all that they had', async () => {
    const project = await loaded();
    await project.target.query(`
      create view "A b" (n, "it's") with (security_barrier) as select id, v from shop.t where id > 0 with local check option;
      create view nested as select a.* from "A b" a join shop.t on t.v = a."it's";
      create materialized view kept as table nested; create unique index on kept (n);
      create function ignore() returns trigger language plpgsql as 'begin return null; end';
      create trigger ignore instead of insert on nested for each row execute function ignore();
      alter view "A b" alter n set default 5;
      comment on view nested is 'It''s nested'; comment on column "A b".n is 'A number'; comment on column kept.n is 'Kept';
      grant select on nested to pg_monitor with grant option; grant select (n) on "A b" to public;
      alter view "A b" owner to pg_read_all_data;
      alter default privileges grant select on tables to pg_signal_backend`);
    const before = await project.target.query(DESCRIBED);
    await project.source.query(
      `alter table t alter v type varchar(40), alter id type bigint; update t set v = repeat('x', 40)`,
    );
    await project.load();
    assert.deepEqual(await project.target.query(DESCRIBED), before);
    assert.deepEqual(await project.target.query('table nested'), [['1', 'x'.repeat(40)]]);
  });

  it("survive in a replication, as its own views' grants and comments do", async () => {
    const project = await createStaging(stagingTable('t').replace('v text', 'v varchar(2)'));
    replicate(project, { t: {} });
    await project.json('merge');
    await project.target.query(`create view mine as table sap.t_view; create view merged as select v from sap.t_merge;
      comment on view sap.t_view is 'Current'; grant select on sap.t_view, mine to pg_monitor;
      alter table sap.t alter v type varchar(4); insert into sap.t values (1, 1, 'I', 'four')`);
    const described = DESCRIBED.replace("relnamespace = 'public'::regnamespace", "relkind = 'v' and c.oid >= 16384");
    const before = await project.target.query(described);
    await project.json('merge');
    assert.deepEqual(await project.target.query(described), before);
    assert.deepEqual((await project.target.query('select v from mine union all table merged')).flat(), [
      'four',
      'four',
    ]);
  });

  it('stop the load if one no longer fits the type', async () => {
    const project = await loaded();
    await project.target.query('create view report as select id + 1 as next from shop.t');
    await project.source.query('alter table t alter id type text');
    assert.match(await project.loadError(), /"id" from integer to text.*public.report.*Nothing was changed/s);
    assert.equal(await project.target.value('table report'), '2');
  });
});
