import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Database, freePort, type Login, type PostgresServer } from './postgres';
import { giveToServerAccount, serverAccount } from './postgres-install';
import { until } from './until';

export interface PoolerOptions {
  mode: 'session' | 'transaction' | 'statement';
  /** The server's sessions for each database and login. With one, every client gets the same. */
  size?: number;
  /** Who may log in, besides the superuser. */
  logins?: Login[];
  /** Lines for the `[pgbouncer]` section. */
  settings?: Record<string, string | number>;
}

export interface Pooler {
  port: number;
  /** The same database, reached through the pooler. */
  inFrontOf(database: Database): Database;
  stop(): Promise<void>;
}

/** A PgBouncer on a loopback port, for all of a server's databases. It ends with the process, if not before. */
export async function startPgBouncer(server: PostgresServer, options: PoolerOptions): Promise<Pooler> {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-pgbouncer-'));
  const port = await freePort();
  const logins = [server.login, ...(options.logins ?? [])];
  const settings = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'scram-sha-256',
    auth_file: 'logins',
    logfile: 'log',
    pool_mode: options.mode,
    default_pool_size: options.size ?? 1,
    ...options.settings,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}`);
  const databases = `* = host=127.0.0.1 port=${server.port}`;
  writeFileSync(join(folder, 'pgbouncer.ini'), ['[databases]', databases, '[pgbouncer]', ...lines, ''].join('\n'));
  writeFileSync(join(folder, 'logins'), logins.map(({ user, password }) => `"${user}" "${password}"\n`).join(''));
  writeFileSync(join(folder, 'log'), '');
  giveToServerAccount(folder, join(folder, 'log'));

  // Debian puts it in /usr/sbin, which only root has on its PATH.
  const env = { PATH: [process.env.PATH, '/usr/sbin'].join(delimiter) };
  const child = spawn('pgbouncer', ['pgbouncer.ini'], { ...serverAccount(), cwd: folder, env, stdio: 'ignore' });
  const remove = (): void => {
    process.off('exit', remove);
    child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  };
  process.once('exit', remove);
  await once(child, 'spawn').catch((cause: unknown) => {
    throw new Error('PgBouncer was not found. Install it, and put it on the PATH.', { cause });
  });
  const exited = once(child, 'exit');
  await until('PgBouncer', () => {
    const log = readFileSync(join(folder, 'log'), 'utf8');
    if (child.exitCode !== null) throw new Error(`PgBouncer did not start:\n${log}`);
    return log.includes('process up');
  });
  return {
    port,
    inFrontOf: ({ name, login }) => new Database(port, name, login, 'as-given'),
    async stop() {
      remove();
      await exited;
    },
  };
}
