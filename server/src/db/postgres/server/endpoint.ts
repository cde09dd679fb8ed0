import type { Endpoint } from '../../common/connector';
import type { PeerTimeout } from '../../common/peer-timeout';

export interface PostgresEndpoint extends Endpoint, PeerTimeout {
  /** libpq's keywords (`host`, `port`, `dbname`, `user`, `password`, `sslmode`, ...), with `PG*` variables applied. */
  keywords: Record<string, string>;
}
