import assert from 'node:assert/strict';
import { createProject, type Project, type Settings } from '../../support/project';
import { refusal } from './populate-fixture';

const T = `create table t (id int primary key, v text); create index on t (v); insert into t values (1, 'a');`;
const SOURCE_LOCKS = `select count(*) from pg_locks where relation = 't'::regclass
  and database = (select oid from pg_database where datname = current_database())`;

function write(project: Project, settings: Settings = {}): void {
  const connections = { shop: '${SHOP_URL}', lake: '${LAKE_URL}', sand: '${SAND_URL}' };
  const qa = { schemas: { box: { shop: ['*'] } }, ...settings };
  project.catalog({ '*': {} }, {}, { connections, workspaces: { qa } });
}

describe('a sandbox that someone is using', () => {
  for (const statement of ['select from box.t', `update box.t set v = 'x'`]) {
    it(`is waited for with no lock in the source, and its user is named: ${statement}`, async () => {
      const project = await createProject(T);
      write(project);
      await project.json('populate', 'qa');
      const user = await project.target.session();
      await user.query(`begin; ${statement}`);
      const [[pid]] = await user.query('select pg_backend_pid()');
      const running = project.start('populate', 'qa');
      await running.printed(new RegExp(`waits in connection "lake" for process ${pid} \\(login .*box\\.t`));
      assert.equal(await project.source.value(SOURCE_LOCKS), '0');
      await project.source.query(`insert into t values (2, 'b')`);
      await user.close();
      assert.equal((await running.done).code, 0);
      assert.equal(await project.target.value('select count(*) from box.t'), '2');
    });
  }

  it("lets the source's DDL through while a new row waits for its parent", async () => {
    const project = await createProject(T);
    await project.target.query(`create schema box; create table box.parent (id int primary key);
      insert into box.parent values (1); create table box.t (id int references box.parent, v text)`);
    write(project, { writeMode: 'append' });
    const user = await project.target.session();
    await user.query('begin; select from box.parent for update');
    const running = project.start('populate', 'qa');
    await running.printed(/waits in connection "lake" for process/);
    await project.source.query('begin; lock table t; commit');
    await user.close();
    assert.equal((await running.done).code, 0);
    assert.deepEqual(await project.target.query('table box.t'), [['1', 'a']]);
  });
});

describe('a sandbox in a database that publishes all its tables', () => {
  it('is overwritten and can be edited, with no key or with one that went', async () => {
    const project = await createProject(`${T} create table bare (v text unique); insert into bare values ('a')`);
    write(project);
    await project.json('populate', 'qa');
    await project.target.query('alter table box.bare replica identity default; create publication p for all tables');
    await project.source.query(`alter table t drop constraint t_pkey; create table late as select 1 as n`);
    await project.json('populate', 'qa');
    for (const table of ['t', 'bare', 'late']) {
      assert.equal((await project.target.query(`delete from box.${table} returning 1`)).length, 1);
    }
  });
});

describe('a sandbox on another connection', () => {
  it('is named as the target, and a dry run names each privilege that its login lacks', async () => {
    const project = await createProject(T);
    const login = await project.server.createLogin();
    project.env.SAND_URL = project.target.urlFor(login);
    write(project, { connection: 'sand' });
    assert.match(await refusal(project, '--dry-run'), /needs CREATE on database/);
    await project.target.query('create schema box');
    assert.match(await refusal(project, '--dry-run'), /needs USAGE on schema "box", CREATE on schema "box"/);
    await project.target.query(`grant usage on schema box to ${login.user}; create table box.t (id int)`);
    for (const args of [['--dry-run'], ['--yes']]) {
      assert.match(await refusal(project, ...args), /needs INSERT on "box"."t", DELETE on "box"."t", ownership of/);
    }
    await project.target.query(`alter table box.t owner to ${login.user}`);
    await project.json('populate', 'qa', '--dry-run');
    const { code, stdout } = await project.run('populate', 'qa', '--yes');
    assert.equal(code, 0);
    assert.match(stdout, /Target: sand \(/);
  });

  it('fails a dry run whose login could not record a real one', async () => {
    const project = await createProject(T);
    project.env.SAND_URL = project.target.url;
    project.env.LAKE_URL = project.target.urlFor(await project.server.createLogin());
    write(project, { connection: 'sand' });
    assert.match(await refusal(project, '--dry-run'), /To record a run.*CREATE on the database/);
  });
});
