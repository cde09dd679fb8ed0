/** The engine's only way to a database. A driver is loaded when it is first used. */
import { Failure } from '../protocol/failure';
import type { QueryReport } from '../protocol/jobs';
import type { Endpoint, OpenOptions, SessionOptions, SourceOptions } from './common/connector';
import type { RowBatch, TakeRows } from './common/query-rows';
import type { Session } from './common/session';
import type { Source } from './common/source';
import type { Upload } from './common/upload';
import { connectorOf } from './registry';

export async function openSession(endpoint: Endpoint, options: SessionOptions = {}): Promise<Session> {
  const { kind, name } = endpoint;
  const driver = await connectorOf(endpoint).driver();
  if (driver.openSession) return driver.openSession(endpoint, withOwnSignal(options));
  throw new Failure(`"${name}" is a ${kind} connection. Choose a PostgreSQL or embedded one as the target.`);
}

/** Lends a session for the length of `work`. */
export async function withSession<T>(
  endpoint: Endpoint,
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await openSession(endpoint, options);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}

export async function openSource(endpoint: Endpoint, options: SourceOptions = {}): Promise<Source> {
  return (await connectorOf(endpoint).driver()).openSource(endpoint, withOwnSignal(options));
}

export async function beginUpload(file: Endpoint, options: OpenOptions = {}): Promise<Upload> {
  const driver = await connectorOf(file).driver();
  if (!driver.beginUpload) throw new Error(`The connector "${file.kind}" writes no files.`);
  return driver.beginUpload(file, withOwnSignal(options));
}

/** A job can have any number of connections open, so each listens to a signal of its own that follows the job's. */
function withOwnSignal<Options extends OpenOptions>(options: Options): Options {
  return options.signal ? { ...options, signal: AbortSignal.any([options.signal]) } : options;
}

/** One read-only statement on a server. On an embedded database, which is created if need be, any script. */
export async function streamQuery(
  endpoint: Endpoint,
  sql: string,
  take: TakeRows,
  options: OpenOptions = {},
): Promise<number> {
  return (await connectorOf(endpoint).driver()).runQuery(endpoint, sql, take, options);
}

/** As `streamQuery`. It counts all the rows, and keeps the first `limit`. */
export async function runQuery(
  endpoint: Endpoint,
  sql: string,
  { limit = Infinity, ...options }: OpenOptions & { limit?: number } = {},
): Promise<QueryReport> {
  const kept: RowBatch = { columns: [], rows: [] };
  const keep: TakeRows = ({ columns, rows }) => {
    kept.columns = columns;
    kept.rows.push(...rows.slice(0, limit - kept.rows.length));
    return Promise.resolve();
  };
  const rowCount = await streamQuery(endpoint, sql, keep, options);
  return { ...kept, rowCount };
}

/** False only for a database that is created at its first use, and has not been. A server is not asked. */
export async function databaseExists(endpoint: Endpoint): Promise<boolean> {
  return (await connectorOf(endpoint).driver()).exists?.(endpoint) ?? true;
}

/** Whether opening the database would have to wait for the process that has it. */
export async function isInUse(endpoint: Endpoint): Promise<boolean> {
  return (await connectorOf(endpoint).driver()).isInUse?.(endpoint) ?? false;
}
