import type { Endpoint } from '../common/connector';
import type { PeerTimeout } from '../common/peer-timeout';

export interface MysqlEndpoint extends Endpoint, PeerTimeout {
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
