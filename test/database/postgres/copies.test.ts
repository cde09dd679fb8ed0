import assert from 'node:assert/strict';
import { startPostgres, type Database, type PostgresServer } from '../../support/postgres';
import { changes, createProject, type Project, type Settings } from '../../support/project';

const T = `create table t (id int primary key, v text, at timestamptz);
  insert into t values (1, 'original', '2020-01-01'), (2, 'b', '2021-01-01');`;
const INCREMENTAL = { t: { mergeStrategy: 'incremental', watermark: 'at', lookback: 0 } };

describe('copies of a server', () => {
  let original: PostgresServer;
  let shop: Database;
  let project: Project;
  const copies: PostgresServer[] = [];

  async function copy(kind: 'clone' | 'standby', of = original): Promise<{ server: PostgresServer; shop: Database }> {
    const server = await of[kind]();
    copies.push(server);
    return { server, shop: server.database(shop.name) };
  }

  before(async () => (original = await startPostgres()));
  after(() => original.remove());
  beforeEach(async () => {
    [shop, project] = await Promise.all([original.createDatabase(), createProject()]);
    await shop.query(T);
    project.env.SHOP_URL = shop.url;
  });
  afterEach(async () => {
    for (const server of copies.splice(0)) server.remove();
    await original.dropDatabase(shop);
  });

  for (const kind of ['clone', 'standby'] as const) {
    it(`everything is read when the URL goes from a ${kind === 'clone' ? kind : 'promoted standby'} to the original`, async () => {
      const login = await original.createLogin();
      await shop.query(`grant select on t to ${login.user}`);
      const other = await copy(kind);
      if (kind === 'standby') await other.server.promote();
      await other.shop.query(`update t set v = 'altered' where id = 1`);
      project.catalog(INCREMENTAL);
      project.env.SHOP_URL = other.shop.urlFor(login);
      await project.load();
      project.env.SHOP_URL = shop.urlFor(login);
      const report = await project.load();
      assert.match(report.warnings.join(), /another server/);
      assert.deepEqual((await project.rows())[0], ['1', 'original']);
    });
  }

  it('everything is read from a backup that was restored at the same address and has since gone further', async () => {
    const backup = await copy('clone');
    const lost = await copy('clone');
    await lost.shop.query(`update t set v = 'lost' where id = 1`);
    project.catalog(INCREMENTAL);
    project.env.SHOP_URL = lost.shop.url;
    await project.load();
    await lost.server.stop();
    for (let n = 0; n < 5; n++) await backup.shop.query('select txid_current()');
    await backup.server.admin.query(`alter system set port = ${lost.server.port}`);
    await backup.server.restart();
    assert.deepEqual(changes(await project.load()), { updated: 1 });
  });

  it('a restart, another address, and state without a server do not cause a full read', async () => {
    project.catalog(INCREMENTAL);
    await project.load();
    const steps = [
      () => original.restart(),
      () => (project.env.SHOP_URL = shop.url.replace('127.0.0.1', 'localhost')),
      () => project.target.query(`update _tidemark.tables set last_load = last_load::jsonb - 'server'`),
    ];
    for (const step of steps) {
      await step();
      const { read, warnings } = await project.load();
      assert.deepEqual({ read, warnings }, { read: 1, warnings: [] });
    }
  });

  function writeInto(database: Database, source: Settings = {}): void {
    const connections = { shop: '${SHOP_URL}', lake: source.schema ? database.url : '${LAKE_URL}', box: database.url };
    const workspaces = { qa: { connection: 'box', schemas: { public: { shop: ['t'] } } } };
    project.catalog({ t: {} }, source, { connections, ...(!source.schema && { workspaces }) });
  }

  it("a clone can be populated and loaded into, from the original and from the original's standby", async () => {
    const [clone, standby] = [await copy('clone'), await copy('standby')];
    await clone.shop.query('drop table t');
    for (let n = 0; n < 20; n++) await shop.query(`update t set v = 'later' where id = 1`);
    await standby.server.catchUp(original);
    for (const source of [standby.shop, shop]) {
      project.env.SHOP_URL = source.url;
      writeInto(clone.shop);
      await project.json('populate', 'qa');
      assert.equal(await clone.shop.value('select v from t where id = 1'), 'later');
      await clone.shop.query('drop table t');
    }
    writeInto(clone.shop, { schema: 'public' });
    assert.deepEqual(changes(await project.load()), { inserted: 2 });
  });

  it('a primary and its standby are one database', async () => {
    const standby = await copy('standby');
    for (const [source, written] of [
      [standby.shop, shop],
      [shop, standby.shop],
    ] as const) {
      project.env.SHOP_URL = source.url;
      writeInto(written);
      const { code, stdout, stderr } = await project.run('populate', 'qa');
      assert.equal(code, 1);
      assert.match(stdout + stderr, /source "shop" reads it/);
    }
    project.env.SHOP_URL = standby.shop.url;
    writeInto(shop, { schema: 'public' });
    assert.match(await project.loadError(), /onto itself/);

    const login = await original.createLogin();
    await shop.query(`revoke execute on function pg_control_system from public; grant select on t to ${login.user}`);
    await standby.server.catchUp(original);
    project.env.SHOP_URL = standby.shop.urlFor(login);
    assert.match(await project.loadError(), /onto itself/);
  });

  it(`"*" does not take up the loaded copies when the source is the target's standby`, async () => {
    const standby = await copy('standby');
    project.env.SHOP_URL = standby.shop.url;
    project.env.LAKE_URL = shop.url;
    project.catalog({ '*': {} });
    await project.load();
    await standby.server.catchUp(original);
    assert.deepEqual(changes(await project.load()), {});
  });
});
