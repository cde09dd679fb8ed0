import { startMariaDb, type MariaDbSession } from '../../support/mariadb';
import { LOGGING } from '../../support/mariadb-log';
import { rank, type Table } from '../table';
import type { SourceDriver, Writer } from './source';
import { statementFor, type Dialect } from './statements';

const DIALECT: Dialect = {
  time: 'datetime(6)',
  truncate: (table) => `truncate ${table}`,
  retype: (table, { name, type }) => `alter table ${table} modify ${name} ${type}`,
  update: (table) => `update ${table} force index (${table}_v)`,
  delete: (table) => `delete ${table} from ${table} force index (${table}_v)`,
};

function writerOn(session: MariaDbSession, table: Table): Writer {
  return {
    clock: async () => rank((await session.query('select now(6)'))[0]?.[0] ?? ''),
    apply: async (change) => void (await session.query(statementFor(change, table, DIALECT))),
  };
}

export async function mariaDbDriver(): Promise<SourceDriver> {
  // At this level a writer locks no gaps, which would make the next one wait.
  const server = await startMariaDb({ args: ['--transaction-isolation=READ-COMMITTED', ...LOGGING] });
  const { name: database, session: main } = await server.createDatabase();
  const reader = { user: 'reader', password: server.login.password };
  await main.query(`create user reader identified by '${reader.password}'; grant select on ${database}.* to reader`);
  const idle: MariaDbSession[] = [];
  let transactions = 0;
  return {
    isServer: true,
    hasPrimaryKeys: true,
    hasTables: true,
    followsRenames: false,
    open: async (table) => ({
      ...writerOn(main, table),
      url: (login) => server.url(database, login === 'reader' ? reader : server.login),
      async begin() {
        const session = idle.pop() ?? (await server.session(database));
        const name = `'model_${++transactions}'`;
        let prepared = false;
        // InnoDB's transaction starts at its first use of a table.
        await session.query(`xa start ${name}; select count(*) from ${table.name}`);
        return {
          ...writerOn(session, table),
          async prepare() {
            await session.query(`xa end ${name}; xa prepare ${name}`);
            prepared = true;
          },
          async end(how) {
            const phase = !prepared && how === 'commit' ? 'one phase' : '';
            await session.query(`${prepared ? '' : `xa end ${name};`} xa ${how} ${name} ${phase}`);
            idle.push(session);
          },
        };
      },
      close: async () => void (await main.query(`drop table if exists ${table.name}`)),
    }),
    close: async () => server.remove(),
  };
}
