/** A connection of the catalog with its variables filled in. It can hold a password: show `describeEndpoint` of it. */
export type Endpoint = PostgresEndpoint | EmbeddedEndpoint;

export interface PostgresEndpoint {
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
