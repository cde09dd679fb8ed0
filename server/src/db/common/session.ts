/** Values cross this interface as the text that PostgreSQL prints, never as numbers or dates. */
export type Value = string | null;

export type CopyFormat = 'binary' | 'text';

export interface Result<Row> {
  rows: Row[];
  /** Rows returned or changed. */
  count: number;
}

export interface QueryOptions {
  /** The statement will be run often, so a server keeps it prepared. */
  prepare?: boolean;
  /** Its rows are of no use and may be many, so they are only counted. Not with parameters. */
  dropRows?: boolean;
}

export interface CopyDestination {
  /** Quoted and qualified. */
  table: string;
  /** Quoted. */
  columns: string[];
  format: CopyFormat;
  /** The table was created in this transaction, so its rows may be written frozen. */
  freeze?: boolean;
}

/**
 * A session with PostgreSQL, on a server or embedded. Its time zone (UTC) and output settings are pinned, so the text
 * of a value is the same everywhere. Statements fail with a `DatabaseFailure`.
 */
export interface Session {
  /** The fastest format that `copyIn` takes; it always takes text. */
  readonly copyFormat: CopyFormat;
  /** A server's `server_version_num`, on which the meaning of some binary values depends. */
  readonly version?: number;
  /** A server's `server_encoding`. The embedded database holds UTF-8. */
  readonly encoding?: string;
  /** False once the session was closed, aborted or lost. */
  readonly usable: boolean;
  /** Runs exactly one statement. */
  query<Row = Record<string, Value>>(sql: string, parameters?: Value[], options?: QueryOptions): Promise<Result<Row>>;
  /** Answers with the number of rows copied. An error of `data` is passed on as it is. */
  copyIn(destination: CopyDestination, data: AsyncIterable<Buffer>): Promise<number>;
  /** Streams a query's rows, as COPY writes them under `options`, with back-pressure. Answers with their number. */
  copyOut(select: string, options: string, write: (chunk: Buffer) => Promise<void>): Promise<number>;
  /** Runs `work` at READ COMMITTED and commits. It rolls back if `work` throws, or in any case with `rollBack`. */
  transaction<T>(work: () => Promise<T>, options?: { rollBack?: boolean }): Promise<T>;
  /** Equal for two sessions or sources in the same database, or in physical copies of it: see `same-database.ts`. */
  identity(): Promise<string>;
  /** Absent for the embedded database. */
  server?(): Promise<ServerState>;
  close(): Promise<void>;
}

/** A PostgreSQL server at one moment. It holds no secret. */
export interface ServerState {
  /** When it started, to the microsecond, which no other server shares. */
  started: string;
  /** The oid and the name of the database. */
  database: string;
  /** Where it was reached, and the port that it listens on. */
  address: string;
  /** When its statistics began. They outlast a clean shutdown, but neither a crash nor a base backup. */
  statisticsSince: string;
  /** The first transaction id that has not ended. */
  nextTransaction: string;
  isStandby: boolean;
  /** The login may read the cluster's number. If not, the identity goes by the address. */
  showsCluster: boolean;
}
