import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres, type PostgresServer } from '../../test/support/postgres';
import { EventsLoads } from '../events-loads';
import { secondsOf } from '../processes';
import type { Contender, Scenario, Setting } from '../scenario';

/** The source has a server of its own, so that its log has none of the target's writes. `change` takes a turn, from 0. */
async function logged(
  setting: Setting,
  name: string,
  change: (turn: number) => string,
): Promise<Contender & { loads: EventsLoads; server: PostgresServer }> {
  const server = await startPostgres({ durable: true, settings: { wal_level: 'logical' } });
  const folder = mkdtempSync(join(setting.folder, 'log-'));
  const loads = await EventsLoads.prepare({ ...setting, folder }, undefined, server);
  const target = await loads.useEntry('{ loadStrategy: log }').loadedTarget(['log', 'setup', 'app', '--yes']);
  let turns = 0;
  const run: Contender['run'] = async () => {
    await loads.changeSource(change(turns++));
    return loads.load(target);
  };
  return { name, run, close: server.remove, loads, server };
}

/** Has the source decode its log from a slot of its own, and then does the bare update. */
async function bareFollower(loads: EventsLoads, server: PostgresServer, changed: () => string): Promise<Contender> {
  const source = server.database(String(await server.admin.value('select database from pg_replication_slots')));
  const update = await loads.bareUpdate(changed);
  await source.query(`select pg_create_logical_replication_slot('floor', 'test_decoding')`);
  const decode = `select count(*) from pg_logical_slot_get_changes('floor', null, null)`;
  return {
    name: 'bare follower',
    run: async () => ({ seconds: (await secondsOf(() => source.query(decode))) + (await update.run()).seconds }),
  };
}

export const logChanged: Scenario = {
  name: 'log-changed',
  description: 'a load by the log, with 1% of the rows changed',
  goals: { ratio: 0.4, megabytes: 150 },

  async prepare(setting) {
    let changed = '';
    const tidemark = await logged(setting, 'tidemark', (turn) => {
      changed = `id % 100 = ${turn}`;
      return `update events set amount = amount + 1 where ${changed}`;
    });
    const { loads, server } = tidemark;
    return { tidemark, peer: loads.pipe, floor: await bareFollower(loads, server, () => changed) };
  },
};

export const logLargeTable: Scenario = {
  name: 'log-large-table',
  description: 'a load by the log of 1,000 changes, on ten times the rows and on the rows',
  goals: { ratio: 1.3 },

  async prepare(setting) {
    const ofRows = (name: string, rows: number): Promise<Contender> =>
      logged({ ...setting, rows }, name, (turn) => {
        const ids = (count: number, offset: number): string =>
          `select n * ${Math.floor(rows / 1000)} - ${offset} from generate_series(1, ${count}) n`;
        return `update events set amount = amount + 1 where id in (${ids(900, 2 * turn)});
          delete from events where id in (${ids(100, 2 * turn + 1)})`;
      });
    return { peer: await ofRows('the rows', setting.rows), tidemark: await ofRows('ten times', setting.rows * 10) };
  },
};

export const logTransaction: Scenario = {
  name: 'log-transaction',
  description: 'a load by the log of one transaction that changed as many rows, in a table of four times the rows',
  goals: { megabytes: 200 },
  runs: 1,

  async prepare(setting) {
    const larger = { ...setting, rows: setting.rows * 4 };
    const tidemark = await logged(larger, 'tidemark', () => 'update events set amount = amount + 1 where id % 4 = 0');
    return { tidemark, peer: tidemark.loads.pipe };
  },
};
