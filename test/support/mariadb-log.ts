import assert from 'node:assert/strict';
import type { ChangeLog, LoggedObject } from '../../server/src/db/common/change-log';
import { MysqlSource } from '../../server/src/db/mysql/source';
import { startMariaDb, type MariaDbServer, type MariaDbSession } from './mariadb';
import { ON_MYSQL } from './mariadb-install';
import type { Login } from './postgres';

/** A server's arguments for a log that can be followed. */
export const LOGGING = ['--log-bin=binlog', '--binlog-format=ROW', '--binlog-row-metadata=FULL', '--sync-binlog=0'];

/** What a login needs beyond SELECT. */
export const LOG_PRIVILEGES = `replication slave, ${ON_MYSQL ? 'replication client' : 'binlog monitor, slave monitor'}`;

let shared: Promise<MariaDbServer> | undefined;

/** One server for a whole mocha run. Its MySQL is as earlier releases are: without GTIDs, and with foreign keys left to InnoDB. */
export function loggingServer(): Promise<MariaDbServer> {
  const args = [
    ...LOGGING,
    '--sql-mode=ANSI',
    ...(ON_MYSQL ? ['--innodb-native-foreign-keys=ON', '--gtid-mode=OFF'] : []),
  ];
  return (shared ??= startMariaDb({ zone: 'America/New_York', args }));
}

/** By table: its distinct keys, sorted, with their parts joined by `|`; or why everything has to be read. */
export type Logged = Record<string, string[] | string>;

const sources: MysqlSource[] = [];

/** For `afterEach`. */
export async function closeLogs(): Promise<void> {
  await Promise.all(sources.splice(0).map((source) => source.close()));
  (await shared)?.closeSessions();
}

/** Follows the tables of a database as the engine does, each by its first unique key or else its primary key. */
export class LogReader {
  readonly positions = new Map<string, string | undefined>();

  private constructor(
    readonly source: MysqlSource,
    readonly log: ChangeLog,
    readonly objects: LoggedObject[],
  ) {}

  static async open(server: MariaDbServer, database: string, login: Login = server.login, signal?: AbortSignal) {
    const place = { name: 'shop', host: '127.0.0.1', port: server.port, database, options: server.options };
    const source = await MysqlSource.open({ kind: 'mysql', ...place, ...login }, signal);
    sources.push(source);
    const objects = (await source.describe()).metadata.objects.flatMap((object) => {
      const names = object.uniqueKeys?.[0] ?? object.primaryKey;
      const key = names?.flatMap((name) => object.fields.filter((field) => field.name === name));
      return key ? { object, key, descendants: [] } : [];
    });
    return new LogReader(source, source.changeLog(), objects);
  }

  async problems(): Promise<string[]> {
    return (await this.log.needs(this.objects)).flatMap(({ problem }) => problem ?? []);
  }

  /** What has changed since the last call, for these tables or for all. Those without a change are left out. */
  async next(...tables: string[]): Promise<Logged> {
    const objects = this.objects.filter(({ object }) => tables.length === 0 || tables.includes(object.name));
    const keys = objects.map(() => new Set<string>());
    const followed = objects.map((it) => ({ ...it, since: this.positions.get(it.object.name) }));
    const read = await this.log.read(followed, (index, key) => Boolean(keys[index]?.add(key.join('|'))));
    const logged: Logged = {};
    for (const [index, { object }] of objects.entries()) {
      const { position, everything } = read.objects[index] ?? {};
      assert.ok(position);
      this.positions.set(object.name, position);
      const found = everything ?? [...(keys[index] ?? [])].sort();
      if (found.length > 0) logged[object.name] = found;
    }
    return logged;
  }
}

export interface Followed {
  server: MariaDbServer;
  database: string;
  session: MariaDbSession;
  reader: LogReader;
  /** Runs the statements, and tells what the log then shows. */
  after(sql: string): Promise<Logged>;
}

/** A new database with `sql` run in it, whose tables are followed from then on. */
export async function followed(sql: string, own?: MariaDbServer): Promise<Followed> {
  const server = own ?? (await loggingServer());
  const { name: database, session } = await server.createDatabase();
  await session.query(sql);
  const reader = await LogReader.open(server, database);
  await reader.next();
  return { server, database, session, reader, after: (more) => session.query(more).then(() => reader.next()) };
}
