import { CONNECTOR_OPTIONS } from '../catalog/schema/connector-options';
import type { Knowledge } from './knowledge';
import { childShape, type Shape } from './shapes';
import type { Site } from './sites';
import { kindAt } from './source-kind';

/** The options of the source's connector, as a map with fixed keys. */
export function optionsAt(knowledge: Knowledge, site: Site): Shape {
  const kind = kindAt(knowledge, site);
  return { meta: {}, keys: CONNECTOR_OPTIONS[kind ?? ''] ?? {} };
}

/** The shape of an entry's value, which for an option depends on the connector. */
export function valueShape(knowledge: Knowledge, site: Site): Shape {
  return site.keyMeta.names === 'option' ? childShape(optionsAt(knowledge, site), site.entry.key.text) : site.shape;
}
