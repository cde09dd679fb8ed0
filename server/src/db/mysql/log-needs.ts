/** What following the binary log takes of the server, the login and each table. */
import type { LoggedObject, LogNeed } from '../common/change-log';
import { errorNumber } from '../common/database-failure';
import type { Connection } from './connection';
import { quoteAccount, quoteName } from './quote';
import { cascadesInto } from './log-cascades';
import { eventsBetween } from './log-events';
import { isReplica, logServer, logStatus, type LogServer } from './log-server';

const DENIED = [1045, 1227];
/** The others have rows that change with no event under the table's name. */
const LOGGED_ENGINES = /^(InnoDB|MyISAM|Aria|RocksDB)$/i;
const ENGINES =
  'select table_name as name, engine as engine from information_schema.tables where table_schema = database()';

export async function logNeeds(
  session: Connection,
  connect: () => Promise<Connection>,
  objects: LoggedObject[],
): Promise<LogNeed[]> {
  const server = await logServer(session);
  const isOn = server.settings.get('log_bin') === 'ON';
  return [
    need(
      'log_bin = ON',
      !isOn && "The binary log is off. Add `log_bin` to the server's configuration, and restart it.",
    ),
    setting(server, 'binlog_format', 'ROW', 'so changes are logged without their rows'),
    setting(server, 'binlog_row_metadata', 'FULL', 'so the log does not name its columns'),
    ...(server.isMariaDb || server.settings.get('gtid_mode') === 'ON'
      ? []
      : [
          setting(
            server,
            'binlog_order_commits',
            'ON',
            "so without `gtid_mode = ON` it can't be told what is committed",
          ),
        ]),
    ...(isOn ? [...(await access(session, connect, server)), await replicated(session, server)] : []),
    ...(await tableNeeds(session, server, objects)),
  ];
}

function need(name: string, problem: string | false): LogNeed {
  return { need: name, ...(problem && { problem }) };
}

function setting({ settings, isMariaDb }: LogServer, name: string, wanted: string, effect: string): LogNeed {
  const found = settings.get(name);
  const remedy = isMariaDb
    ? `SET GLOBAL ${name} = '${wanted}'; and put \`${name} = ${wanted}\` in the server's configuration.`
    : `SET PERSIST ${name} = '${wanted}';`;
  const reconnect = name === 'binlog_format' ? ' Sessions that are open keep the old format until they reconnect.' : '';
  const problem =
    found === undefined
      ? `The server has no \`${name}\`. Upgrade it to MySQL 8.0.1 or MariaDB 10.5, or later.`
      : `\`${name}\` is ${found}, ${effect}. Have an administrator run: ${remedy}${reconnect}`;
  return need(`${name} = ${wanted}`, found !== wanted && problem);
}

/** Tried out, since a privilege can come by way of roles. */
async function access(session: Connection, connect: () => Promise<Connection>, server: LogServer): Promise<LogNeed[]> {
  const privileges = `REPLICATION SLAVE, ${server.isMariaDb ? 'BINLOG MONITOR' : 'REPLICATION CLIENT'}`;
  const status = await unlessDenied(async () => {
    const end = await logStatus(session);
    for await (const events of eventsBetween(connect, end, end)) if (events.length > 0) break;
    return end;
  });
  if (!status)
    return [need(privileges, `The login may not read the binary log. ${grant(`${privileges} ON *.*`, server)}`)];
  const filters = status.filters.map((name) => `\`${name}\``).join(' and ');
  const problem =
    `The log is filtered by ${filters}, which can leave out changes of any database, as it goes by a session's ` +
    "current one for TRUNCATE and ALTER. Remove that from the server's configuration, and restart it.";
  return [need(privileges, false), need('an unfiltered log', filters !== '' && problem)];
}

async function replicated(session: Connection, server: LogServer): Promise<LogNeed> {
  const { settings, isMariaDb } = server;
  const name = settings.has('log_replica_updates') ? 'log_replica_updates' : 'log_slave_updates';
  const phrase = `${name} = ON, on a replica`;
  if (settings.get(name) === 'ON') return need(phrase, false);
  const replicates = settings.get('wsrep_on') === 'ON' || (await unlessDenied(() => isReplica(session, server)));
  const problem =
    replicates === undefined
      ? `\`${name}\` is off, and the login may not see whether the server is a replica. ` +
        grant(`${isMariaDb ? 'SLAVE MONITOR' : 'REPLICATION CLIENT'} ON *.*`, server)
      : `The server is a replica that does not log what it replicates. Add \`${name} = ON\` to its configuration and ` +
        'restart it, or read from the primary.';
  return need(phrase, replicates !== false && problem);
}

async function tableNeeds(session: Connection, server: LogServer, objects: LoggedObject[]): Promise<LogNeed[]> {
  const engines = new Map((await session.run(ENGINES)).map(({ name, engine }) => [name, engine]));
  const needs: LogNeed[] = [];
  for (const [index, { object }] of objects.entries()) {
    const engine = engines.get(object.name);
    if (engine && !LOGGED_ENGINES.test(engine)) {
      const problem = `The rows of a ${engine} table can change without a trace in the log. Use another \`loadStrategy\` for ${object.name}.`;
      needs.push({ need: 'a table whose changes are logged', problem, object: index });
    }
    for (const { database, table } of (await cascadesInto(session, server, object.name)).hidden) {
      const name = `${quoteName(database)}.${quoteName(table)}`;
      const problem =
        `The login may not see the foreign keys of ${table}, whose actions can change ${object.name} without a trace ` +
        `in the log. ${grant(`REFERENCES ON ${name}`, server)}`;
      needs.push({ need: `the definition of ${table}`, problem, object: index });
    }
  }
  return needs;
}

function grant(what: string, { login }: LogServer): string {
  return `Have an administrator run: GRANT ${what} TO ${quoteAccount(login)};`;
}

function unlessDenied<T>(attempt: () => Promise<T>): Promise<T | undefined> {
  return attempt().catch((error: unknown) => {
    if (!DENIED.includes(errorNumber(error) ?? 0)) throw error;
    return undefined;
  });
}
