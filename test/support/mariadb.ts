import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createConnection, type Connection } from 'mysql2/promise';
import { findMariaDb, ON_MYSQL } from './mariadb-install';
import { freePort, type Login, type Row } from './postgres';
import { serverAccount } from './postgres-install';
import { until } from './until';

export interface MariaDbOptions {
  /** The server's arguments, after the defaults. */
  args?: string[];
  /** Further arguments for making the data folder. */
  install?: string[];
  /** The zone of the server's system. */
  zone?: string;
}

/** The arguments for making the data folder, and those for every start. */
const FLAVOUR = ON_MYSQL
  ? {
      install: ['--initialize-insecure'],
      // Like MariaDB, it then has one port, and TLS only with a certificate that it is given.
      always: ['--innodb-redo-log-capacity=32M', '--mysqlx=off', '--auto-generate-certs=off', '--skip-log-bin'],
    }
  : { install: ['--skip-test-db', '--skip-name-resolve'], always: ['--innodb-log-file-size=32M'] };

/** One connection, in UTC and with no `sql_mode`. Every value comes back as the server prints it. */
export class MariaDbSession {
  constructor(private readonly connection: Connection) {}

  /** The rows, if it is a single statement. */
  async query(sql: string, values?: unknown[]): Promise<Row[]> {
    const [rows] = await this.connection.query({ sql, values, rowsAsArray: true, typeCast: (f) => f.string('utf8') });
    return Array.isArray(rows) ? (rows as unknown as Row[]) : [];
  }

  close(): void {
    this.connection.destroy();
  }
}

/** A throwaway server on a loopback port. It is stopped and removed when the process exits, if not before. */
export class MariaDbServer {
  readonly login: Login = { user: 'tester', password: randomBytes(12).toString('hex') };
  readonly folder = mkdtempSync(join(tmpdir(), 'tidemark-mariadb-'));
  readonly socket = join(this.folder, 'socket');
  /** The URL's options that a first login needs. */
  readonly options: Record<string, string> = ON_MYSQL
    ? { server_public_key: join(this.folder, 'data', 'public_key.pem') }
    : {};
  private readonly sessions: MariaDbSession[] = [];
  private child: ChildProcess | undefined;
  private launch: ((more: string[]) => Promise<void>) | undefined;
  private names = 0;

  constructor(readonly port: number) {
    process.once('exit', this.remove);
  }

  async start({ args = [], install = [], zone = 'UTC' }: MariaDbOptions): Promise<void> {
    const programs = findMariaDb();
    if (!programs) throw new Error('MariaDB was not found. Install it, or set TIDEMARK_MARIADB_BIN.');
    const account = serverAccount();
    if (account) chownSync(this.folder, account.uid, account.gid);
    const options = { ...account, cwd: this.folder, env: { PATH: process.env.PATH, TZ: zone } };
    // A server that starts deletes the temporary tables that it finds, those of other servers too.
    const folders = [`--datadir=${join(this.folder, 'data')}`, `--tmpdir=${this.folder}`];
    const common = ['--no-defaults', ...folders, ...FLAVOUR.always];
    await promisify(execFile)(programs.installer, [...common, ...FLAVOUR.install, ...install], options);
    const [init, log] = [join(this.folder, 'init.sql'), join(this.folder, 'server.log')];
    const { user, password } = this.login;
    writeFileSync(
      init,
      `create user ${user} identified by '${password}';\ngrant all on *.* to ${user} with grant option;\n`,
    );
    const place = ['--bind-address=127.0.0.1', `--port=${this.port}`, `--socket=${this.socket}`];
    const settings = ['--skip-name-resolve', '--character-set-server=utf8mb4', '--innodb-flush-log-at-trx-commit=0'];
    const all = [...common, ...place, ...settings, `--log-error=${log}`, ...args];
    this.launch = async (more) => {
      const child = (this.child = spawn(programs.server, [...all, ...more], { ...options, stdio: 'ignore' }));
      child.unref();
      await until('MariaDB to start', () => {
        if (child.exitCode !== null) throw new Error(`MariaDB did not start:\n${readFileSync(log, 'utf8')}`);
        return this.session().catch(() => undefined);
      }).then((session) => session.close());
    };
    await this.launch([`--init-file=${init}`]);
  }

  /** With the same data, and with `more` after its arguments. */
  async restart(more: string[] = [], signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.child?.ref();
    if (this.child?.kill(signal)) await once(this.child, 'exit');
    await this.launch?.(more);
  }

  url(database: string, { user, password } = this.login): string {
    const query = new URLSearchParams(this.options).toString();
    return `mysql://${user}:${encodeURIComponent(password)}@127.0.0.1:${this.port}/${database}${query && `?${query}`}`;
  }

  /** Stays open until it is closed or `closeSessions` is called. */
  async session(database?: string): Promise<MariaDbSession> {
    const place = { host: '127.0.0.1', port: this.port, database };
    const connection = await createConnection({
      ...place,
      ...this.login,
      multipleStatements: true,
      allowPublicKeyRetrieval: true,
    });
    // Tests end sessions from the server's side; the next query reports it.
    connection.on('error', () => undefined);
    const session = new MariaDbSession(connection);
    this.sessions.push(session);
    await session.query("set names utf8mb4, time_zone = '+00:00', sql_mode = '', sql_select_limit = 1000000000");
    return session;
  }

  /** A new database, and a session in it. */
  async createDatabase(): Promise<{ name: string; session: MariaDbSession }> {
    const name = `db_${++this.names}`;
    const session = await this.session();
    await session.query(`create database ${name}; use ${name}`);
    return { name, session };
  }

  closeSessions(): void {
    this.sessions.splice(0).forEach((session) => session.close());
  }

  /** Ends the server and deletes its files. Synchronous, as an exit handler must be. */
  readonly remove = (): void => {
    process.off('exit', this.remove);
    this.closeSessions();
    this.child?.kill('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}

export async function startMariaDb(options: MariaDbOptions = {}): Promise<MariaDbServer> {
  // A process that a signal ends runs no exit handlers, and the server ignores Ctrl-C.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    if (process.listenerCount(signal) === 0) process.once(signal, () => process.exit(1));
  }
  const server = new MariaDbServer(await freePort());
  await server.start(options);
  return server;
}
