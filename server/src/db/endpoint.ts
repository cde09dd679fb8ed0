import type { Patience } from './peer-timeout';

/** A connection of the catalog with its variables filled in. It can hold a password: show `describeEndpoint` of it. */
export type Endpoint = PostgresEndpoint | EmbeddedEndpoint | MysqlEndpoint | FileEndpoint;

export interface PostgresEndpoint extends Patience {
  kind: 'postgres';
  /** The connection's name in the catalog. */
  name: string;
  /** libpq's keywords (`host`, `port`, `dbname`, `user`, `password`, `sslmode`, ...), with `PG*` variables applied. */
  keywords: Record<string, string>;
}

export interface EmbeddedEndpoint {
  kind: 'embedded';
  name: string;
  /** The database's own folder, absolute: `.tidemark/<database>` beside the catalog. */
  directory: string;
}

export interface MysqlEndpoint extends Patience {
  kind: 'mysql';
  name: string;
  host?: string;
  port?: number;
  /** The server's socket file, absolute. */
  socket?: string;
  user?: string;
  password?: string;
  database: string;
  /** The rest of the URL's query, with the paths of certificates absolute. */
  options: Record<string, string>;
}

export interface FileEndpoint {
  kind: 'sqlite' | 'csv';
  name: string;
  /** The database's file, or the folder of CSV files, absolute. */
  path: string;
}
