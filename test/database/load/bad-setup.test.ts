import assert from 'node:assert/strict';
import { Database, startPostgres } from '../../support/postgres';
import { onlyObject, type Project } from '../../support/project';
import { loaded, projectWith, TWO_ROWS } from './tables';

const SECRET = 'hunter2hunter2';

/** A load must exit 1 and state the cause once, with no stack or password, having loaded nothing. */
async function assertRefused(project: Project, cause: RegExp) {
  const { code, stdout, stderr } = await project.run('load');
  const output = stdout + stderr;
  assert.equal(code, 1, output);
  assert.equal(output.split('\n').filter((line) => cause.test(line)).length, 1, output);
  assert.doesNotMatch(output, /^\s+at .*:\d+/m);
  for (const secret of [SECRET, project.server.login.password]) assert.ok(!output.includes(secret), output);
  assert.deepEqual(
    (await project.targetSchemas()).filter((schema) => schema !== '_tidemark'),
    [],
  );
}

describe('a bad set-up', () => {
  let port: number;
  before('stop a server', async () => {
    const server = await startPostgres();
    server.remove();
    port = server.port;
  });

  for (const [side, variable] of [
    ['source', 'SHOP_URL'],
    ['target', 'LAKE_URL'],
  ] as const) {
    it(`explains a wrong password for the ${side}`, async () => {
      const project = await projectWith(TWO_ROWS);
      project.env[variable] = project[side].urlFor({ user: 'postgres', password: SECRET });
      await assertRefused(project, /password/i);
      assert.deepEqual(project.files(), ['main.catalog.yaml']);
    });

    it(`explains a ${side} server that is down`, async () => {
      const project = await projectWith(TWO_ROWS);
      project.env[variable] = new Database(port, 'db', { user: 'postgres', password: SECRET }).url;
      await assertRefused(
        project,
        new RegExp(`${port}.*(running|refused|reach)|(running|refused|reach).*${port}`, 'i'),
      );
    });

    it(`explains an unset variable for the ${side}`, async () => {
      const project = await projectWith(TWO_ROWS);
      // A blank URL would fall back to these, and so load without a word.
      const { name, login } = project[side];
      Object.assign(project.env, {
        PGHOST: '127.0.0.1',
        PGPORT: String(project[side].port),
        PGDATABASE: name,
        PGUSER: login.user,
        PGPASSWORD: login.password,
      });
      Reflect.deleteProperty(project.env, variable);
      await assertRefused(project, new RegExp(variable));
    });

    it(`explains a missing privilege in the ${side}`, async () => {
      const project = await projectWith(TWO_ROWS);
      project.env[variable] = project[side].urlFor(await project.serverOf(side).createLogin(SECRET));
      await assertRefused(project, /permission|privilege/i);
    });
  }

  it('points at broken YAML without repeating a password in it', async () => {
    const project = await projectWith(TWO_ROWS);
    project.write(
      'main.catalog.yaml',
      `connections:\n  shop: "postgres://me:${SECRET}@127.0.0.1:${project.server.port}/db\nsources: {}\n`,
    );
    await assertRefused(project, /main\.catalog\.yaml:\d+/);
    assert.deepEqual(project.files(), ['main.catalog.yaml']);
  });

  it('reports a source that it cannot reach as one failed entry', async () => {
    const project = await projectWith(TWO_ROWS);
    project.env.SHOP_URL += '_absent';
    const { name, status, error } = onlyObject(await project.failedRun());
    assert.deepEqual([name, status], ['shop', 'failed']);
    assert.match(error ?? '', /_absent/);
  });

  it('takes any text as a password from a variable', async () => {
    const project = await projectWith(TWO_ROWS);
    const { user, password } = await project.sourceServer.createLogin(`p@ss:/?#%41 '"$&\${X}\\ü`);
    await project.source.query(`grant select on t to ${user}`);
    project.env.PASSWORD = password;
    const shop = `postgres://${user}:\${PASSWORD}@127.0.0.1:${project.source.port}/${project.source.name}`;
    project.catalog({ t: {} }, {}, { connections: { shop, lake: '${LAKE_URL}' } });
    await project.load();
    assert.equal(await loaded(project), '1:a 2:b');
  });
});
