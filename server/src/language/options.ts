import { connectionKind } from '../catalog/connection-text';
import { CONNECTOR_OPTIONS } from '../catalog/schema';
import { metadataAt, type Knowledge } from './knowledge';
import { childShape, type Shape } from './shapes';
import type { Site } from './sites';

/** The options of the source's connector, as a map with fixed keys. */
export function optionsAt(knowledge: Knowledge, site: Site): Shape {
  const { connections, sources } = knowledge.catalog;
  const connection = connections.get(sources.get(site.within.source ?? '')?.connection ?? '');
  const kind = metadataAt(knowledge, site)?.kind ?? connectionKind(connection ?? '');
  return { meta: {}, keys: (kind && CONNECTOR_OPTIONS[kind]) ?? {} };
}

/** The shape of an entry's value, which for an option depends on the connector. */
export function valueShape(knowledge: Knowledge, site: Site): Shape {
  return site.keyMeta.names === 'option' ? childShape(optionsAt(knowledge, site), site.entry.key.text) : site.shape;
}
