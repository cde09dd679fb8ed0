import type { Capabilities, Connector, Endpoint } from './common/connector';
import * as connectors from './connectors';

export const CONNECTORS: Connector[] = Object.values(connectors);

export function connectorOf({ kind }: Pick<Endpoint, 'kind'>): Connector {
  const connector = CONNECTORS.find((candidate) => candidate.kind === kind);
  if (!connector) throw new Error(`There is no connector "${kind}".`);
  return connector;
}

export function capabilitiesOf(of: Pick<Endpoint, 'kind'>): Capabilities {
  return connectorOf(of).capabilities;
}

/** The connection's name and where it points, without a password. */
export function describeEndpoint(endpoint: Endpoint): string {
  return `${endpoint.name} (${connectorOf(endpoint).address(endpoint)})`;
}

/** Goes by what is written, so false says nothing: one database can have several addresses. */
export function isSamePlace(a: Endpoint, b: Endpoint): boolean {
  const { place, address } = connectorOf(a);
  return a.kind === b.kind && (place ?? address)(a) === (place ?? address)(b);
}
