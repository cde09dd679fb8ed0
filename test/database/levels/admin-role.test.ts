import assert from 'node:assert/strict';
import { sharedPostgres } from '../../support/postgres';
import { Database } from '../../support/postgres-database';
import { removeProjects, type Project } from '../../support/project';
import { loaded } from '../load/tables';
import { audited, catalogText, projectAt, refused, type } from './fixture';

async function loginTo(project: Project): Promise<Database> {
  const login = await project.server.createLogin();
  await project.target.query(`grant create on database ${project.target.name} to ${login.user}`);
  return new Database(project.target.port, project.target.name, login);
}

const OWNERS = `select nspowner::regrole::text from pg_namespace where nspname = '_tidemark_control'
  union select relowner::regrole::text from pg_class where relnamespace = '_tidemark_control'::regnamespace
  union select proowner::regrole::text from pg_proc where pronamespace = '_tidemark_control'::regnamespace`;

describe('the role tidemark_admin', () => {
  afterEach(async () => {
    await removeProjects();
    const server = await sharedPostgres();
    const database = await server.createDatabase();
    await database.query('drop role if exists tidemark_admin');
    await server.dropDatabase(database);
  });

  it('lets a login outside it load, but change no level, lock or audit row', async () => {
    const project = await projectAt('managed');
    const [loader, member] = [await loginTo(project), await loginTo(project)];
    await project.target.query(
      `create role tidemark_admin; grant tidemark_admin, ${loader.login.user} to ${member.login.user}`,
    );
    await member.query('alter default privileges grant all on tables to public');
    project.env.LAKE_URL = loader.url;
    await project.load();
    type(project, 'managed', { u: { level: 'addressed' } });
    assert.match(await refused(project, 'load'), /tidemark_admin/);

    project.env.LAKE_URL = member.url;
    type(project, 'managed');
    await project.json('level', 'shop.t', 'addressed', '--yes');
    assert.deepEqual(await project.target.query(OWNERS), [['tidemark_admin']]);
    assert.equal((await project.json('audit')).entries[0]?.who, member.login.user);

    project.env.LAKE_URL = loader.url;
    type(project, 'addressed', { u: { level: 'registered' } });
    await project.json('load');
    await project.json('publish', 'shop.t', '--to', 't.csv');
    const [text, log] = [catalogText(project), await audited(project)];
    assert.deepEqual(log.slice(-2), ['shop.public.t addressed>managed', 'shop.public.t managed>addressed']);
    assert.match(await refused(project, 'level', 'shop.t', 'managed'), /tidemark_admin/);
    assert.equal(catalogText(project), text);
    type(project, 'managed');
    assert.match(await project.loadError(), /tidemark_admin/);
    for (const statement of [
      `update _tidemark_control.levels set level = 'managed'`,
      `update _tidemark_control.settings set value = 'true' where name = 'lockDefault'`,
      `insert into _tidemark_control.audit (subject, to_value) values ('a', 'b')`,
      'delete from _tidemark_control.audit',
      'drop table _tidemark_control.audit',
      `select _tidemark_control.change_level('shop.public.t', 'addressed', 'managed', null)`,
      `select _tidemark_control.change_setting('lockDefault', 'true', null)`,
    ]) {
      await assert.rejects(loader.query(statement), { code: '42501' }, statement);
    }
    await assert.rejects(member.query('truncate _tidemark_control.audit'), /append-only/);
    assert.deepEqual(await audited(project), log);

    project.env.LAKE_URL = member.url;
    await project.load();
    assert.equal(await loaded(project), '1:a 2:b');
  });

  it('takes the schema over when it is created later', async () => {
    const project = await projectAt('addressed');
    const loader = await loginTo(project);
    project.env.LAKE_URL = loader.url;
    await project.load();
    await project.target.query('create role tidemark_admin');
    const { stdout, stderr } = await project.run('load');
    assert.match(stdout + stderr, /does not own the schema/);
    const member = await loginTo(project);
    await project.target.query(`grant tidemark_admin, ${loader.login.user} to ${member.login.user}`);
    project.env.LAKE_URL = member.url;
    await project.load();
    assert.deepEqual(await project.target.query(OWNERS), [['tidemark_admin']]);
    await assert.rejects(loader.query('delete from _tidemark_control.levels'), { code: '42501' });
    project.env.LAKE_URL = loader.url;
    assert.equal((await project.load()).status, 'succeeded');
  });
});
