import { startMariaDb, type MariaDbSession } from '../../support/mariadb';
import { LOGGING } from '../../support/mariadb-log';
import { startProxy } from '../../support/proxy';
import { until } from '../../support/until';
import { Peer } from './peer';
import { stampNow, type Site, type Source } from './place';
import { starter } from './servers';

const COLUMNS = `id bigint not null, ref int not null, kind text not null, note text, amount text not null,
  step int not null, stamp timestamp(6) not null default '2000-01-01'`;
const NO_SUCH_THREAD = 1094;

const SERVER = starter(async () => {
  // The operating system outlives the server, so what a commit has written survives with no fsync.
  const args = [...LOGGING, '--innodb-flush-log-at-trx-commit=2', '--innodb-buffer-pool-size=32M'];
  const server = await startMariaDb({ args });
  const peer = new Peer(await startProxy(server.port), {
    isPostgres: false,
    password: server.login.password,
    async terminate({ clientPort }) {
      const admin = await server.session();
      try {
        const [row] = await admin.query(
          `select id from information_schema.processlist where host = '127.0.0.1:${clientPort}'`,
        );
        if (row) await admin.query(`kill ${row[0]}`);
        return row !== undefined;
      } catch (error) {
        if ((error as { errno?: number }).errno === NO_SUCH_THREAD) return false;
        throw error;
      } finally {
        admin.close();
      }
    },
    crash: () => server.restart([], 'SIGKILL'),
    sessions: () => Promise.resolve([]),
  });
  return [{ server, peer }, () => peer.proxy.close().finally(server.remove)];
});

/** Or MySQL, where `TIDEMARK_MYSQL_BIN` names one. */
export async function mariadb({ servers, history }: Site): Promise<Source> {
  const { server, peer } = await servers.get(SERVER);
  const { name, session: first } = await server.createDatabase();
  const tables = history.tables.map(
    (it) => `create table ${it.name} (${[COLUMNS, it.constraints ?? []].flat().join()});`,
  );
  await first.query(`${tables.join('')} create table written as select -1 as step`);
  let sessions: { quick?: MariaDbSession; slow?: MariaDbSession } = { quick: first };
  return {
    url: peer.proxy.route(server.url(name)),
    peer,
    async begin(pace) {
      const session = (sessions[pace] ??= await server.session(name));
      // So that a slow one does not fail for rows that changed after it began.
      await session.query('set transaction isolation level read committed; begin; select step from written');
      return {
        stamp: stampNow(),
        async commit(changes, step) {
          for (const { table, removed, added } of changes) {
            const rows = added.map((row) => Object.values({ ...row, stamp: row.stamp.replace('+00', '') }));
            if (removed.length > 0)
              await session.query(`delete from ${table} where id in (?)`, [removed.map(({ id }) => id)]);
            await session.query(`insert into ${table} values ?`, [rows]);
          }
          await session.query(`update written set step = ${step}; commit`);
        },
      };
    },
    async recover(error) {
      if ((error as { sqlState?: string }).sqlState) throw error;
      for (const session of Object.values(sessions)) session.close();
      const quick = await until('the server to come back', () => server.session(name).catch(() => undefined));
      sessions = { quick };
      return Number((await quick.query('select step from written'))[0]?.[0]);
    },
    async remove() {
      server.closeSessions();
      await (await server.session()).query(`drop database ${name}`);
    },
  };
}
