import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Database, type Login } from './postgres-database';
import { findPostgres, giveToServerAccount, serverAccount } from './postgres-install';
import { until } from './until';

export { Database, Session, type Login, type Row } from './postgres-database';
export { findPostgres };

export type Side = 'source' | 'target';

type Settings = Record<string, string | number>;

export interface PostgresOptions {
  /** Server settings, laid over the defaults. */
  settings?: Settings;
  /** Keeps PostgreSQL's own durability settings, as a benchmark must. */
  durable?: boolean;
  /** A source is of the version in `TIDEMARK_PG_SOURCE_BIN`, if that is set. */
  side?: Side;
}

const SOURCES_APART = Boolean(process.env.TIDEMARK_PG_SOURCE_BIN);
const WITHOUT_DURABILITY = { fsync: 'off', synchronous_commit: 'off', full_page_writes: 'off' };

/** A throwaway server on a loopback port. It is stopped and removed when the process exits, if not before. */
export class PostgresServer {
  /** The `postgres` database, as the superuser. */
  readonly admin: Database;
  private readonly folder = mkdtempSync(join(tmpdir(), 'tidemark-pg-'));
  private readonly data = join(this.folder, 'data');
  private readonly runOptions = { ...serverAccount(), cwd: this.folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  private names = 0;
  private usualClauses = '';

  constructor(
    /** The folder of `psql` and the other programs. */
    readonly bin: string,
    readonly port: number,
    readonly login: Login = { user: 'postgres', password: randomBytes(12).toString('hex') },
  ) {
    this.admin = new Database(port, 'postgres', this.login);
    process.once('exit', this.remove);
  }

  async initialize({ settings, durable }: PostgresOptions): Promise<void> {
    const passwordFile = join(this.folder, 'password');
    writeFileSync(passwordFile, durable ? this.login.password : quickVerifier(this.login.password));
    giveToServerAccount(this.folder, passwordFile);
    const access = ['-U', this.login.user, '--pwfile', passwordFile, '--auth', 'scram-sha-256'];
    await this.run('initdb', ['-D', this.data, ...access, '-E', 'UTF8', '--locale', 'C', '--no-sync']);
    // From 15 on, a new database is otherwise written to the log as well, which pays only where checkpoints are slow.
    const major = Number(readFileSync(join(this.data, 'PG_VERSION'), 'utf8'));
    if (!durable && major >= 15) this.usualClauses = 'strategy file_copy';
    this.configure({
      listen_addresses: '127.0.0.1',
      port: this.port,
      unix_socket_directories: '',
      timezone: 'UTC',
      ...(durable ? {} : WITHOUT_DURABILITY),
      ...settings,
    });
  }

  /** A running copy made by `pg_basebackup`, which takes writes and goes its own way. */
  clone(settings?: Settings): Promise<PostgresServer> {
    return this.copy([], settings);
  }

  /** A running standby that streams from this server. */
  standby(settings?: Settings): Promise<PostgresServer> {
    return this.copy(['--write-recovery-conf'], settings);
  }

  /** Of a standby: waits until it shows all that `primary` has committed. */
  async catchUp(primary: PostgresServer): Promise<void> {
    // A commit that waits for the log has the earlier ones, which did not, written and sent too.
    await primary.admin.query(`set synchronous_commit = local; select pg_logical_emit_message(true, 'test', '')`);
    const position = await primary.admin.value('select pg_current_wal_flush_lsn()');
    const replayed = 'select pg_last_wal_replay_lsn() >= $1';
    await until('the standby', async () => (await this.admin.value(replayed, [position])) === 't');
  }

  /** Of a standby: makes it a primary. */
  promote(): Promise<void> {
    return this.run('pg_ctl', ['promote', '-w', '-D', this.data]);
  }

  /** The database of that name on this server, such as a clone's copy of it. */
  database(name: string): Database {
    return new Database(this.port, name, this.login);
  }

  /** `clauses` follow `create database NAME`. */
  async createDatabase(name = `db_${++this.names}`, clauses = this.usualClauses): Promise<Database> {
    await this.admin.query(`create database "${name}" ${clauses}`);
    return this.database(name);
  }

  async dropDatabase(database: Database): Promise<void> {
    await database.closeSessions();
    await this.admin.query(`drop database "${database.name}" with (force)`);
  }

  /** A login with no privileges. */
  async createLogin(password = randomBytes(12).toString('hex')): Promise<Login> {
    const user = `login_${++this.names}`;
    await this.admin.query(`create role ${user} login password '${password.replaceAll("'", "''")}'`);
    return { user, password };
  }

  async start(): Promise<void> {
    const log = join(this.folder, 'log');
    await this.run('pg_ctl', ['start', '-w', '-D', this.data, '-l', log]).catch((cause: unknown) => {
      throw new Error(`PostgreSQL did not start:\n${readFileSync(log, 'utf8')}`, { cause });
    });
  }

  /** Shuts down cleanly and keeps the data for `start`. */
  stop(): Promise<void> {
    return this.run('pg_ctl', ['stop', '-w', '-D', this.data, '-m', 'fast']);
  }

  /** Ends the server as a crash does; `start` then recovers. */
  kill(): Promise<void> {
    return this.run('pg_ctl', ['stop', '-w', '-D', this.data, '-m', 'immediate']);
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Ends the server and deletes its files. Synchronous, as an exit handler must be. */
  readonly remove = (): void => {
    process.off('exit', this.remove);
    spawnSync(join(this.bin, 'pg_ctl'), ['stop', '-w', '-D', this.data, '-m', 'immediate'], this.runOptions);
    rmSync(this.folder, { recursive: true, force: true });
  };

  private async copy(flags: string[], settings?: Settings): Promise<PostgresServer> {
    const copy = new PostgresServer(this.bin, await freePort(), this.login);
    copy.names = this.names;
    giveToServerAccount(copy.folder);
    await copy.run('pg_basebackup', ['-d', this.admin.url, '-D', copy.data, '-c', 'fast', '--no-sync', ...flags]);
    copy.configure({ port: copy.port, ...settings });
    await copy.start();
    return copy;
  }

  private configure(settings: Settings): void {
    const lines = Object.entries(settings).map(
      ([name, value]) => `${name} = '${String(value).replaceAll("'", "''")}'\n`,
    );
    appendFileSync(join(this.data, 'postgresql.conf'), lines.join(''));
  }

  private async run(program: string, args: string[]): Promise<void> {
    await promisify(execFile)(join(this.bin, program), args, this.runOptions);
  }
}

/** The password as SCRAM stores it, hashed once instead of 4,096 times, which the client repeats at each login. */
function quickVerifier(password: string): string {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, 1, 32, 'sha256');
  const key = (name: string) => createHmac('sha256', salted).update(name).digest();
  const stored = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$1:${salt.toString('base64')}$${stored}:${key('Server Key').toString('base64')}`;
}

function binFor(side?: Side): string {
  const variable = side === 'source' && SOURCES_APART ? 'TIDEMARK_PG_SOURCE_BIN' : 'TIDEMARK_PG_BIN';
  const bin = findPostgres(process.env[variable]);
  if (!bin) throw new Error(`PostgreSQL was not found. Install it, or set ${variable} to the folder of initdb.`);
  return bin;
}

/** The major version that the tests run on, for those of what only some versions have. */
export function postgresMajor(side: Side): number {
  const printed = execFileSync(join(binFor(side), 'postgres'), ['--version'], { encoding: 'utf8' });
  return Number(/\d+/.exec(printed)?.[0]);
}

export async function startPostgres(options: PostgresOptions = {}): Promise<PostgresServer> {
  const bin = binFor(options.side);
  exitOnSignals();
  const server = new PostgresServer(bin, await freePort());
  await server.initialize(options);
  await server.start();
  return server;
}

/** A process that a signal ends runs no exit handlers, which would leave its servers running. */
function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    if (process.listenerCount(signal) === 0) process.once(signal, () => process.exit(1));
  }
}

export async function freePort(): Promise<number> {
  const listener = createServer();
  await new Promise<void>((resolve) => listener.listen(0, '127.0.0.1', resolve));
  const { port } = listener.address() as AddressInfo;
  await new Promise((resolve) => listener.close(resolve));
  return port;
}

let shared: Promise<PostgresServer> | undefined;
let sharedSource: Promise<PostgresServer> | undefined;

/** One server for a whole mocha run, started on first use. A test that stops a server starts its own. */
export function sharedPostgres(): Promise<PostgresServer> {
  return (shared ??= startPostgres());
}

/** The same server, unless sources are to be of another version. */
export function sharedSourcePostgres(): Promise<PostgresServer> {
  return SOURCES_APART ? (sharedSource ??= startPostgres({ side: 'source' })) : sharedPostgres();
}

export async function removeSharedPostgres(): Promise<void> {
  const servers = [await shared, await sharedSource];
  shared = sharedSource = undefined;
  for (const server of servers) server?.remove();
}
