import assert from 'node:assert/strict';
import { startMariaDb, type MariaDbServer } from '../../support/mariadb';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeLogs, followed, LOGGING, LogReader } from '../../support/mariadb-log';
import { until } from '../../support/until';

const SEMI_SYNC = `rpl_semi_sync_${ON_MYSQL ? 'source' : 'master'}`;
const TABLE = 'create table t (id int primary key, v int);';

describe('the binary log of a server of its own', () => {
  let server: MariaDbServer;

  before(async () => {
    const flavour = ON_MYSQL
      ? ['--plugin-load-add=semisync_source.so', '--gtid-mode=OFF']
      : [`--${SEMI_SYNC}-wait-point=AFTER_SYNC`];
    const args = [...LOGGING, ...flavour, `--${SEMI_SYNC}-timeout=600000`, '--lower-case-table-names=1'];
    server = await startMariaDb({ args, install: ['--lower-case-table-names=1'] });
  });
  afterEach(closeLogs);
  after(() => server.remove());

  for (const gtids of ON_MYSQL ? [false, true] : [false]) {
    it(`loses no change that waits for a synchronous replica${gtids ? ', with GTIDs' : ''}`, async () => {
      const { database, session, reader } = await followed(TABLE, server);
      const modes = ['OFF_PERMISSIVE', 'ON_PERMISSIVE', 'ON'].map((mode) => `set global gtid_mode = ${mode};`);
      if (gtids) await session.query(`set global enforce_gtid_consistency = ON; ${modes.join('')}`);
      await session.query(`insert into t values (1, 0); set global ${SEMI_SYNC}_enabled = ON`);
      const commit = (await server.session(database)).query('insert into t values (2, 0)');
      const waits = "select 1 from information_schema.processlist where state like '%semi-sync ACK%'";
      await until('the commit to wait', async () => (await session.query(waits)).length);
      const first = await LogReader.open(server, database);
      assert.deepEqual(await first.next(), {});
      assert.ok((await reader.next()).t?.includes('1'));
      assert.deepEqual(await session.query('select id from t'), [['1']]);
      await session.query(`set global ${SEMI_SYNC}_enabled = OFF`);
      await commit;
      assert.deepEqual(
        [await reader.next(), await first.next(), await reader.next()],
        [{ t: ['2'] }, { t: ['2'] }, {}],
      );
    });
  }

  it('knows a table in any letter case, where the server does', async () => {
    const { database, after } = await followed('create table Orders (Id int primary key)', server);
    assert.deepEqual(await after(`insert into ${database.toUpperCase()}.ORDERS values (1)`), { orders: ['1'] });
    assert.match(String((await after('truncate ORDERS')).orders), /TRUNCATE/);
  });

  it("shows a foreign key's action as keys from MySQL 9.6 on, and otherwise as a whole read", async () => {
    const { after } = await followed(
      `${TABLE} create table c (id int primary key, t int, foreign key (t) references t (id) on delete cascade);
      insert into t values (1, 0); insert into c values (5, 1)`,
      server,
    );
    assert.match(String((await after('delete from t')).c), ON_MYSQL ? /^5$/ : /foreign key's action/);
  });

  it('is followed across a restart, but not across a crash, which can cut its end off', async () => {
    const { database, session, reader } = await followed(TABLE, server);
    const next = async () => {
      const again = await LogReader.open(server, database);
      again.positions.set('t', reader.positions.get('t'));
      return again.next();
    };
    await session.query('insert into t values (1, 0)');
    // MySQL refuses to send transactions with GTIDs once those are off again.
    const flags = ON_MYSQL ? ['--gtid-mode=ON_PERMISSIVE', '--enforce-gtid-consistency=ON'] : [];
    await server.restart(flags);
    assert.deepEqual(await next(), { t: ['1'] });
    await server.restart(flags, 'SIGKILL');
    assert.match(String((await next()).t), /crashed/);
  });
});
