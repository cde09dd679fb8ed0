import type { Endpoint } from '../../common/connector';

export interface EmbeddedEndpoint extends Endpoint {
  /** The database's own folder, absolute: `.tidemark/<database>` beside the catalog. */
  directory: string;
}
