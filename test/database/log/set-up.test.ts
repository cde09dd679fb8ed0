import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import type { StatusLine, StatusReport } from '../../../server/src/protocol/operations';
import { jsonOf } from '../../support/cli';
import { changes, createProject, onlyObject, type Project } from '../../support/project';
import { closeReceivers, startWebhook } from '../../support/receivers';
import { until } from '../../support/until';
import { assertReadsAll, LOG, log, logProjects, slots, table } from './fixture';

async function assertRefused(project: Project, message: RegExp, ...flags: string[]): Promise<void> {
  const { code, stderr } = await project.run('log', 'setup', 'shop', '--yes', ...flags);
  assert.equal(code, 1);
  assert.match(stderr, message);
  assert.equal(await slots(project), '0');
}

async function logLine(project: Project, code: number): Promise<StatusLine | undefined> {
  const result = await project.run('status', '--json');
  assert.equal(result.code, code, result.stdout);
  return jsonOf<StatusReport>(result).objects.find(({ kind }) => kind === 'log');
}

describe("setting up a source's log", () => {
  const { create, loaded } = logProjects();
  afterEach(closeReceivers);

  it('creates nothing without --yes, fails no statement of the application, and leaves nothing after a drop', async () => {
    const project = await create(`${table('t')} create table keyless as select 1 as n`);
    assert.deepEqual(onlyObject(await project.failedRun()).failure, { code: 'log-setup-needed', source: 'shop' });
    assert.deepEqual([(await log(project, 'setup', 'shop')).status, await slots(project)], ['listed', '0']);
    assert.equal((await log(project, 'setup', 'shop', '--yes')).status, 'applied');
    assert.equal((await log(project, 'setup', 'shop', '--yes')).status, 'unchanged');
    await project.load();
    await project.source.query(`update keyless set n = 2; delete from keyless; alter table t alter id type bigint;
      alter table t replica identity full; update t set v = 'b'; alter table t replica identity default;
      alter table t drop constraint t_pkey; update t set v = 'c'; delete from t where id = 1; alter table t set unlogged`);
    assert.deepEqual([(await log(project, 'drop', 'shop')).status, await slots(project)], ['listed', '1']);
    await log(project, 'drop', 'shop', '--yes');
    assert.deepEqual(
      [await slots(project), await project.source.value('select count(*) from pg_publication')],
      ['0', '0'],
    );
    assert.equal(await logLine(project, 0), undefined);
  });

  it('refuses what the log cannot serve, before anything is created', async () => {
    const project = await create(`${table('t')} create table keyless (n integer); create view seen as table t;
      create unlogged table fleeting (id integer primary key); create table indexed (id integer not null unique)`);
    const refusals: [string, object, RegExp][] = [
      ['keyless', {}, /Add a primary key/],
      ['seen', {}, /not those of a view/],
      ['asked', { sql: 'select 1 as id' }, /not those of a query/],
      ['t', { candidateKey: 'v' }, /does not keep the `candidateKey` unique/],
      ['fleeting', {}, /set logged/],
      ['indexed', {}, /replica identity full/],
    ];
    for (const [name, settings, message] of refusals) {
      project.catalog({ [name]: { ...LOG, ...settings } });
      await assertRefused(project, message);
    }
    project.write('files/t.csv', 'id\n1\n');
    project.env.SHOP_URL = 'csv:files';
    project.catalog({ '*': LOG });
    await assertRefused(project, /no log to read/);
    assert.match(await project.loadError(), /no log to read/);
  });

  it('names a wrong wal_level', async () => {
    const project = await createProject(table('t'));
    project.catalog({ t: LOG });
    await assertRefused(project, /set wal_level = logical/);
    assert.match(await project.loadError(), /set wal_level = logical/);
  });

  it('names a missing privilege, and runs as another connection only in the same database', async () => {
    const project = await create(table('t'));
    const login = await project.sourceServer.createLogin();
    project.env.SHOP_URL = project.source.urlFor(login);
    const connections = { shop: '${SHOP_URL}', lake: '${LAKE_URL}', admin: project.source.url };
    project.catalog({ t: LOG }, {}, { connections });
    await assertRefused(project, /may not read/);
    await project.source.query(`grant select on t to ${login.user}`);
    await assertRefused(project, /alter role login_\d+ replication/);
    await project.source.query(`alter role ${login.user} replication`);
    await assertRefused(project, /does not lead to the database/, '--connection', 'lake');
    await log(project, 'setup', 'shop', '--yes', '--connection', 'admin');
    await project.load();
    assert.equal((await project.load()).method, 'log');
    await project.source.query(`alter role ${login.user} noreplication`);
    assert.match(await project.loadError(), /may not read the log/);
  });

  it('sends no value of a disabled field or of another table', async () => {
    const project = await loaded(`${table('t')} ${table('u')} alter table t replica identity full`, {
      t: { ...LOG, fields: { v: false } },
    });
    let received = '';
    const relay = createServer((client) => {
      const server = connect(project.source.port, '127.0.0.1');
      server.on('data', (chunk) => (received += chunk.toString('latin1')));
      for (const socket of [client, server]) socket.on('error', () => undefined);
      client.pipe(server).pipe(client);
    }).listen(0, '127.0.0.1');
    await once(relay, 'listening');
    project.env.SHOP_URL = project.source.url.replace(
      `:${project.source.port}/`,
      `:${(relay.address() as AddressInfo).port}/`,
    );
    await project.source.query(
      `insert into t values (987654, 'hush'); update t set v = 'hush hush'; update u set v = 'hush'`,
    );
    const report = await project.load().finally(() => relay.close());
    assert.deepEqual([report.method, received.includes('987654'), received.includes('hush')], ['log', true, false]);
  });

  it('reads everything while the slot is missing or lost, until it is set up again', async () => {
    const project = await loaded(table('t'));
    const { source } = project;
    const recover = async (reason: RegExp): Promise<void> => {
      await source.query(`update t set v = v || '!'`);
      assert.equal((await assertReadsAll(project, reason)).failure?.code, 'log-setup-needed');
      assert.match((await logLine(project, 1))?.error ?? '', reason);
      await log(project, 'setup', 'shop', '--yes');
      await assertReadsAll(project, /no position/);
      assert.equal((await project.load()).method, 'log');
    };
    await source.query('select pg_drop_replication_slot(slot_name) from pg_replication_slots');
    await recover(/does not exist/);
    await source.query('alter system set max_slot_wal_keep_size = 0');
    await until('the loss of the slot', async () => {
      await source.query(`select pg_reload_conf(); update t set v = v; select pg_switch_wal(); checkpoint`);
      return (await source.value('select wal_status from pg_replication_slots')) === 'lost';
    });
    await source.query('alter system reset max_slot_wal_keep_size');
    await source.query('select pg_reload_conf()');
    await recover(/has lost/);
  });

  it('shows in the status what a failing object holds back, also without the source, and releases it', async () => {
    const objects = { t: LOG, u: { ...LOG, checks: [{ condition: "v <> 'bad'" }] } };
    const project = await loaded(table('t') + table('u'), objects);
    const hook = await startWebhook();
    project.env.HOOK_URL = hook.url;
    const notifications = { team: { webhook: '${HOOK_URL}', on: ['stale'] } };
    const told = async (): Promise<number> => (await project.json('schedule', '--once')) && hook.take().length;
    project.catalog(objects, { maxLogRetained: '20MB' }, { notifications });
    assert.equal((await logLine(project, 0))?.state, 'ok');
    const segment = `update t set v = v || '!'; select pg_switch_wal();`;
    await project.source.query(
      `update u set v = 'bad' where id = 1; update u set v = 'b' where id = 2; ${segment.repeat(3)}`,
    );
    await project.failedRun();
    const held = await logLine(project, 1);
    assert.match(held?.error ?? '', /more than maxLogRetained \(20 MB\)\. Load shop\.public\.u/);
    assert.equal(held?.log?.recordedAt, null);
    assert.deepEqual([await told(), await told()], [1, 0]);
    delete project.env.SHOP_URL;
    const recorded = await logLine(project, 1);
    assert.ok(recorded?.state === 'stale' && recorded.log?.recordedAt && Number(recorded.log.lagBytes) > 20 * 2 ** 20);
    project.env.SHOP_URL = project.source.url;
    await project.source.query(`update u set v = 'good' where id = 1`);
    await project.source.query('checkpoint');
    await project.load('shop.t');
    assert.deepEqual(changes(await project.load('shop.u')), { updated: 2 });
    assert.equal((await logLine(project, 0))?.state, 'ok');
  });
});
