import { CONNECTOR_OPTIONS } from '../schema/connector-options';
import type { ResolvedSource } from '../sources/resolve-source';
import { entriesOf, entryOf } from '../yaml/tree';
import type { Findings } from './findings';
import { invalidValue } from './invalid-value';
import { unknownKey } from './unknown-key';

/** The keys under `options` depend on the connector, so the catalog's schema can't judge them. */
export function connectorOptions({ kind, origins }: ResolvedSource, findings: Findings): void {
  if (!kind) return;
  const known = new Map(Object.entries(CONNECTOR_OPTIONS[kind] ?? {}));
  for (const layer of origins.layers) {
    for (const { key, value } of entriesOf(entryOf(layer.value, 'options')?.value)) {
      const path = [...layer.path, 'options', key.text];
      const schema = known.get(key.text);
      if (!schema) unknownKey(key, [...known.keys()], path, findings);
      else if (value.kind !== 'map') invalidValue(schema, value, value, path, findings);
    }
  }
}
