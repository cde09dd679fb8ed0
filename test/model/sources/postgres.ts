import type { PostgresServer, Session } from '../../support/postgres';
import { rank, type Table } from '../table';
import type { SourceDriver, Writer } from './source';
import { statementFor, type Dialect } from './statements';

const DIALECT: Dialect = {
  time: 'timestamptz',
  truncate: (table) => `truncate ${table}`,
  retype: (table, { name, type }) => `alter table ${table} alter ${name} type ${type}`,
};

function writerOn(session: Session, table: Table): Writer {
  return {
    clock: async () => rank((await session.query('select now()'))[0]?.[0] ?? ''),
    apply: async (change) => void (await session.query(statementFor(change, table, DIALECT))),
  };
}

/** The server must allow prepared transactions. */
export async function postgresDriver(server: PostgresServer): Promise<SourceDriver> {
  const database = await server.createDatabase();
  const reader = await server.createLogin();
  const main = await database.session();
  await main.query(`alter default privileges grant select on tables to ${reader.user}`);
  const idle: Session[] = [];
  let transactions = 0;
  return {
    isServer: true,
    hasPrimaryKeys: true,
    hasTables: true,
    followsRenames: true,
    open: async (table) => ({
      ...writerOn(main, table),
      url: (login) => database.urlFor(login === 'reader' ? reader : database.login),
      async begin() {
        const session = idle.pop() ?? (await database.session());
        const name = `'model_${++transactions}'`;
        let prepared = false;
        await session.query('begin');
        return {
          ...writerOn(session, table),
          async prepare() {
            await session.query(`prepare transaction ${name}`);
            prepared = true;
          },
          async end(how) {
            await session.query(prepared ? `${how} prepared ${name}` : how);
            idle.push(session);
          },
        };
      },
      close: async () => void (await main.query(`drop table if exists ${table.name}`)),
    }),
    close: () => database.closeSessions(),
  };
}
