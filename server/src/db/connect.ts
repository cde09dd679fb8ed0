/** The engine's only way to a database. A driver is loaded when it is first used. */
import { Failure } from '../protocol/failure';
import type { QueryReport } from '../protocol/jobs';
import { isCreated } from './embedded/layout';
import type { Endpoint } from './endpoint';
import type { Session } from './session';
import type { Source } from './source';

export interface OpenOptions {
  /** Cancels the running statement; pending and later calls reject. */
  signal?: AbortSignal;
}

export interface SessionOptions extends OpenOptions {
  /** What becomes of an embedded database that does not exist yet. Without it, that is a failure. */
  create?: 'yes' | 'in-memory';
}

export interface SourceDriver<E extends Endpoint> {
  openSource(endpoint: E, options: OpenOptions): Promise<Source>;
  runQuery(endpoint: E, sql: string, options: OpenOptions): Promise<QueryReport>;
}

/** Of a database that can also be a target. */
export interface Driver<E extends Endpoint> extends SourceDriver<E> {
  openSession(endpoint: E, options: SessionOptions): Promise<Session>;
}

async function driverFor(endpoint: Endpoint): Promise<SourceDriver<Endpoint>> {
  switch (endpoint.kind) {
    case 'mysql':
      return (await import('./mysql/driver.js')).driver;
    case 'sqlite':
      return (await import('./sqlite/driver.js')).driver;
    case 'csv':
      return (await import('./csv/driver.js')).driver;
    default:
      return targetDriverFor(endpoint);
  }
}

async function targetDriverFor({ kind, name }: Endpoint): Promise<Driver<Endpoint>> {
  if (kind === 'postgres') return (await import('./postgres/driver.js')).driver;
  if (kind === 'embedded') return (await import('./embedded/driver.js')).driver;
  throw new Failure(`"${name}" is a ${kind} connection. Choose a PostgreSQL or embedded one as the target.`);
}

export async function openSession(endpoint: Endpoint, options: SessionOptions = {}): Promise<Session> {
  return (await targetDriverFor(endpoint)).openSession(endpoint, withOwnSignal(options));
}

export async function openSource(endpoint: Endpoint, options: OpenOptions = {}): Promise<Source> {
  return (await driverFor(endpoint)).openSource(endpoint, withOwnSignal(options));
}

/** A job can have any number of connections open, so each listens to a signal of its own that follows the job's. */
function withOwnSignal<Options extends OpenOptions>(options: Options): Options {
  return options.signal ? { ...options, signal: AbortSignal.any([options.signal]) } : options;
}

/** One read-only statement on a server. On an embedded database, which is created if need be, any script. */
export async function runQuery(endpoint: Endpoint, sql: string, options: OpenOptions = {}): Promise<QueryReport> {
  return (await driverFor(endpoint)).runQuery(endpoint, sql, options);
}

/** False only for an embedded database that has not been created; a server is not asked. */
export function databaseExists(endpoint: Endpoint): boolean {
  return endpoint.kind !== 'embedded' || isCreated(endpoint.directory);
}
