import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { RunReport } from '../../../server/src/protocol/runs';
import { drawFault, pointOf, type Fault } from '../../faults/fault';
import { History } from '../../faults/history';
import { Peer } from '../../faults/peer';
import { Random } from '../../faults/random';
import { Traffic, type Volume } from '../../faults/traffic';
import type { Side } from '../../faults/workload';
import { logLoads, TABLES } from '../../faults/workloads/log-loads';
import { jsonOf, type RunningCli } from '../../support/cli';
import { startMariaDb, type MariaDbServer, type MariaDbSession } from '../../support/mariadb';
import { LOGGING } from '../../support/mariadb-log';
import { Project } from '../../support/project';
import { startProxy, type Link, type TcpProxy } from '../../support/proxy';
import { until } from '../../support/until';

const SEED = Number(process.env.TIDEMARK_LOG_SEED ?? 1);
/** Seven are one of each kind. */
const FAULTS = Number(process.env.TIDEMARK_LOG_FAULTS ?? 7);
const MOST_MISSES = 10;
const ROWS = 300;
const COLUMNS = 'id bigint primary key, ref int, kind text, note text, amount text, step int, stamp text';

describe('under a fault, a load by the binary log leaves the target as before or as after, and the next is right', () => {
  const history = new History(TABLES, ROWS, new Random(SEED, 'rows'));
  let server: MariaDbServer;
  let database: string;
  let writer: MariaDbSession;
  let proxy: TcpProxy;
  let target: Peer;
  let project: Project;
  let volumes: Record<Side, Volume>;

  /** Commits the history's next step, and outlives a crash of the server. */
  async function step(): Promise<void> {
    const changes = history.propose('stamp');
    try {
      await writer.query('begin');
      for (const { table, removed, added } of changes) {
        if (removed.length > 0)
          await writer.query(`delete from ${table} where id in (?)`, [removed.map(({ id }) => id)]);
        await writer.query(`insert into ${table} values ?`, [added.map(Object.values)]);
      }
      await writer.query(`update written set step = ${history.last + 1}; commit`);
    } catch (error) {
      if ((error as { sqlState?: string }).sqlState) throw error;
      writer = await until('the server to come back', () => server.session(database).catch(() => undefined));
      if (Number((await writer.query('select step from written'))[0]?.[0]) === history.last) return step();
    }
    history.commit(changes);
  }

  async function inflict(fault: Fault, link: Link, run: RunningCli): Promise<unknown> {
    if (fault.kind === 'vanish') for (const each of [...proxy.links, ...target.proxy.links]) each.stall();
    if (fault.side === 'target' || !['outage', 'terminate', 'crash'].includes(fault.kind))
      return target.inflict(fault, link, run);
    if (fault.kind === 'outage') {
      proxy.stall();
      return Promise.race([setTimeout(fault.outageMs), run.done]).then(() => proxy.resume());
    }
    link.stall();
    if (fault.kind === 'crash') await server.restart([], 'SIGKILL');
    else {
      const admin = await server.session();
      const sql = `select id from information_schema.processlist where host = '127.0.0.1:${link.clientPort}'`;
      for (const [id] of await admin.query(sql)) await admin.query(`kill ${id}`);
    }
    return link.resume();
  }

  /** One load, judged by the harness's units. The source keeps changing during one with a fault. True if that fell. */
  async function judgedLoad(fault?: Fault): Promise<boolean> {
    const before = await project.target.session();
    const observations = [];
    for (const unit of logLoads.units) observations.push([unit.name, await unit.observe(before, history)] as const);
    await before.close();
    await step();
    const from = history.last;
    project.env.TIDEMARK_PEER_TIMEOUT = fault ? '1s' : '30s';
    const run = project.start('load', '--json');
    let hit: Promise<unknown> | undefined;
    if (fault) {
      const through = fault.side === 'source' ? proxy : target.proxy;
      void through.at(pointOf(fault, volumes[fault.side]), (link) => (hit = inflict(fault, link, run)));
      while (!(await Promise.race([run.done, setTimeout(60)]))) await step();
      proxy.disarm();
      await hit;
    }
    const result = await run.done;
    proxy.cut();
    await target.settle(fault?.arrivesLate ?? false);
    if (!fault) assert.equal(result.code, 0, result.stdout + result.stderr);
    const reports = result.signal ? [] : (jsonOf<Partial<RunReport>>(result).objects ?? []);
    const after = await project.target.session();
    for (const [name, observation] of observations) {
      const succeeded = reports.filter((it) => it.name === `shop.${name}` && it.status === 'succeeded');
      const state = await observation.judge(after, { history, from }, succeeded);
      if (result.code === 0 || succeeded.length > 0) assert.equal(state, 'after');
    }
    await after.close();
    return hit !== undefined;
  }

  before(async () => {
    // The operating system outlives the server, so what a commit has written survives with no fsync.
    const args = [...LOGGING, '--innodb-flush-log-at-trx-commit=2'];
    [server, target] = await Promise.all([startMariaDb({ args }), Peer.start('target')]);
    ({ name: database, session: writer } = await server.createDatabase());
    await writer.query(`${TABLES.map(({ name }) => `create table ${name} (${COLUMNS});`).join('')}
      create table written as select -1 as step`);
    proxy = await startProxy(server.port);
    const [unused, lake] = [await target.server.createDatabase(), await target.server.createDatabase()];
    project = new Project(target.server, target.server, unused, lake);
    Object.assign(project.env, { SHOP_URL: proxy.route(server.url(database)), LAKE_URL: target.proxy.route(lake.url) });
    project.catalog(
      Object.fromEntries(
        TABLES.map(({ name, settings }) => [name, { loadStrategy: 'log', maxDeletePercent: 100, ...settings }]),
      ),
    );
    await judgedLoad();
    const traffic = new Traffic(proxy);
    target.traffic.take();
    await judgedLoad();
    volumes = { source: traffic.take(), target: target.traffic.take() };
  });

  after(async () => {
    await project.remove();
    await Promise.all([proxy.close(), target.remove()]);
    server.remove();
  });

  for (let number = 0; number < FAULTS; number++) {
    const drawn = drawFault(SEED, number);
    const side = number % 4 === 3 ? 'target' : 'source';
    const fault: Fault = { ...drawn, side };
    it(`#${number} ${fault.kind} at ${Math.floor(fault.position * 100)}% of the ${side}'s traffic`, async () => {
      for (let misses = 0; !(await judgedLoad(fault)); misses++) {
        assert.ok(misses < MOST_MISSES, 'The fault never fell inside a run.');
        fault.position *= 0.7;
      }
      await judgedLoad();
    });
  }
});
