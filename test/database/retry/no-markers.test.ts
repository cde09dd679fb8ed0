import assert from 'node:assert/strict';
import { changes, createProject, type Project } from '../../support/project';
import { atCommit, closeProxies, succeeded, throughProxy } from './fixture';

async function hardened(): Promise<Project> {
  const project = await createProject('create table t as select generate_series(1, 3) id', { sourceIsWritten: true });
  const qa = { connection: 'shop', schemas: { qa: { shop: ['t'] } }, writeMode: 'append' };
  project.catalog({ t: {} }, {}, { workspaces: { qa } });
  const { user, password } = await project.server.createLogin();
  await project.source.query(`grant select on t to ${user}; create schema qa authorization ${user};
    revoke execute on function lo_from_bytea from public`);
  project.env.SHOP_URL = project.source.url.replace(/\/\/.*@/, `//${user}:${password}@`);
  return project;
}

describe('a sandbox that denies large objects', () => {
  afterEach(closeProxies);

  it('is populated', async () => {
    const project = await hardened();
    assert.deepEqual(changes(await succeeded(project.start('populate', 'qa', '--json'))), { inserted: 3 });
  });

  it('is not appended to twice after a lost commit, which stays in doubt', async () => {
    const project = await hardened();
    const proxy = await throughProxy(project, 'SHOP_URL');
    void atCommit(proxy, { after: /from stdin/, delivered: true }, (link) => link.cut());
    const { code, stdout, stderr } = await project.run('populate', 'qa');
    assert.equal(code, 1);
    assert.match(stdout + stderr, /could not be looked up.*right to execute/);
    assert.equal(await project.source.value('select count(*) from qa.t'), '3');
  });
});
