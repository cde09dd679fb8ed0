import assert from 'node:assert/strict';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import type { Database } from '../../support/postgres';
import { changes, createProject, type Project } from '../../support/project';
import type { Point, TcpProxy } from '../../support/proxy';
import { until } from '../../support/until';
import { closeProxies, succeeded, throughProxy } from './fixture';

const ROWS = 30_000;
/** More than the sockets' buffers hold. The view stops at the gate near its end. */
const SOURCE = `${GATE_FUNCTION}
  create table base as select id, repeat('x', 500) v from generate_series(1, ${ROWS}) id;
  create view t as select * from base where case when id = ${ROWS - 100} then gate() else true end;`;
const TIMED_OUT = /trying again.*was lost: the server gave no sign of life for 1 s/;

async function proxied(variable: string): Promise<{ project: Project; proxy: TcpProxy }> {
  const project = await createProject(SOURCE);
  project.catalog({ t: { candidateKey: 'id' } });
  return { project, proxy: await throughProxy(project, variable) };
}

/** Waits until a session has been in one statement for several time-outs. */
async function longSilence(database: Database, pid: string | undefined): Promise<void> {
  const sql = `select 1 from pg_stat_activity where pid = $1 and query_start < now() - interval '4 s'`;
  await until('a long silence', () => database.value(sql, [pid]));
}

describe('a dead peer', () => {
  afterEach(closeProxies);

  const STALLS: [string, string, Point][] = [
    ['a source in a query', 'SHOP_URL', { seeing: /lock table/ }],
    ['a source in COPY', 'SHOP_URL', { afterBytes: 3_000_000 }],
    ['a target in a query', 'LAKE_URL', { seeing: /create table "shop"/ }],
    ['a target in COPY', 'LAKE_URL', { afterBytes: 3_000_000 }],
  ];
  for (const [what, variable, point] of STALLS) {
    it(`is given up, and its session ended: ${what}`, async () => {
      const { project, proxy } = await proxied(variable);
      void proxy.at(point, (link) => link.stall());
      const report = await succeeded(project.start('load', '--json'));
      assert.match(report.notices, TIMED_OUT);
      assert.deepEqual(changes(report), { inserted: ROWS });
      await Promise.all([disconnected(project.source), disconnected(project.target)]);
    });
  }

  it('is given up when no new connection gets through either', async () => {
    const { project, proxy } = await proxied('SHOP_URL');
    void proxy.at({ seeing: /select 42/ }, () => proxy.stall());
    const { code, stderr } = await project.run('query', '--connection', 'shop', 'select 42');
    assert.equal(code, 1);
    assert.match(stderr, /"shop" was lost: the server gave no sign of life/);
  });

  it('gets one message when it never answers', async () => {
    const { project, proxy } = await proxied('SHOP_URL');
    proxy.stall();
    assert.match(await project.loadError(), /did not answer in time/);
    assert.equal(proxy.accepted, 1);
  });

  it('is not suspected of a statement that is silent, nor is the client that waits for it', async () => {
    const { project } = await proxied('SHOP_URL');
    const gate = await Gate.close(project.source);
    const first = project.start('load', '--json');
    const [pid] = await gate.reached();
    const second = project.start('load', '--json');
    const waited = `select 1 from pg_stat_activity where datname = current_database()
      and wait_event = 'advisory' and query_start < now() - interval '5 s'`;
    await until('the second load to have waited', () => project.target.value(waited));
    await longSilence(project.source, pid);
    await gate.open();
    const reports = [await succeeded(first), await succeeded(second)];
    assert.deepEqual(reports.map(changes), [{ inserted: ROWS }, {}]);
    assert.doesNotMatch(reports.map(({ notices }) => notices).join(), /trying again/);
  });

  for (const rows of [10, 2000, ROWS - 200]) {
    it(`is not suspected of a source whose ${rows} rows the target holds back`, async () => {
      const project = await createProject(`create table t (id int, v text)`);
      project.catalog({ t: {} });
      project.env.TIDEMARK_PEER_TIMEOUT = '1s';
      await project.load();
      await project.source.query(`insert into t select id, repeat('x', 500) from generate_series(1, ${rows}) id`);
      await project.target.query(`${GATE_FUNCTION}
        create function slow(int) returns boolean language sql as 'select public.gate()';
        create domain held as int check (slow(value))`);
      project.catalog({ t: { fields: { id: { type: 'public.held' } } } });
      const gate = await Gate.close(project.target);
      const running = project.start('load', '--json');
      await longSilence(project.target, (await gate.reached())[0]);
      await gate.open();
      const report = await succeeded(running);
      assert.equal(report.read, rows);
      assert.doesNotMatch(report.notices, /trying again/);
    });
  }

  for (const [what, point] of [
    ['between statements', { seeing: /create table "shop"/ }],
    ['in COPY', { afterBytes: 3_000_000 }],
    ['while it sent a statement', { seeing: /with sample as/, delivered: true, less: 30 }],
  ] as const) {
    it(`keeps no lock when it is a client that died ${what}, unknown to the server`, async () => {
      const { project, proxy } = await proxied('LAKE_URL');
      const running = project.start('load');
      await proxy.at(point, () => proxy.stall());
      running.kill('SIGKILL');
      await running.done;
      project.env.LAKE_URL = project.target.url;
      assert.deepEqual(changes(await project.load()), { inserted: ROWS });
      await disconnected(project.target);
    });
  }

  it('refuses a time-out that is no duration', async () => {
    const { project } = await proxied('SHOP_URL');
    project.env.TIDEMARK_PEER_TIMEOUT = '30';
    assert.match((await project.run('load')).stderr, /TIDEMARK_PEER_TIMEOUT is "30"\. Set it to a duration/);
  });
});
