import assert from 'node:assert/strict';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeMariaDbSessions, mariaDbProject, series } from '../../support/mariadb-project';

describe("MariaDB's limits and login methods", () => {
  afterEach(closeMariaDbSessions);

  it('delivers a value that outgrows a limit of the server, or fails', async () => {
    const { project, source } = await mariaDbProject(`
      create table t (id int primary key, v longtext charset cp1251); insert into t values (1, repeat('я', 600000));
      create table n as ${series(200)};
      create view joined as select group_concat(seq separator ',') as v from n;
      create view doubled as select id, concat(v, v) as v from t`);
    const [limits = []] = await source.query('select @@global.max_allowed_packet, @@global.group_concat_max_len');
    const setLimits = (packet: unknown, joined: unknown) =>
      source.query(`set global max_allowed_packet = ${packet}, global group_concat_max_len = ${joined}`);
    await setLimits(2 ** 20, 600);
    try {
      project.catalog({ t: {}, joined: {} });
      await project.json('load');
      assert.deepEqual(await project.rows('t', "v = repeat('я', 600000)"), [['t']]);
      assert.deepEqual(await project.rows('joined', 'length(v)'), [['691']]);
      project.catalog({ doubled: {} });
      assert.match(await project.loadError(), /left out a part of doubled.*Raise the server's `max_allowed_packet`/);
      const query = await project.run('query', '--connection', 'shop', 'select v is null from doubled');
      assert.match(query.stderr, /max_allowed_packet/);
    } finally {
      await setLimits(limits[0], limits[1]);
    }
  });

  if (ON_MYSQL) return;

  it('fails a view whose recursion the server ends early', async () => {
    const { project } = await mariaDbProject(`create view t as
      with recursive n as (select 1 as id union all select id + 1 from n where id < 5000) select id from n`);
    project.catalog({ t: {} });
    assert.match(await project.loadError(), /max_recursive_iterations/);
  });

  it('names the login methods that work', async () => {
    const { project, server, database } = await mariaDbProject(
      "install soname 'auth_ed25519'; create user curve identified via ed25519 using password('p')",
    );
    project.env.SHOP_URL = server.url(database, { user: 'curve', password: 'p' });
    project.catalog({ t: {} });
    const { code, stdout, stderr } = await project.run('extract');
    assert.equal(code, 1);
    assert.match(stdout + stderr, /the method ed25519.*mysql_native_password/);
  });
});
