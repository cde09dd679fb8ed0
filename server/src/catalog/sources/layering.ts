import type { Layer, ObjectOrigins, Origin } from '../model/origins';
import { entriesOf, type Entry } from '../yaml/tree';

/** Lays an object's settings over one another, key by key, and `fields` and `options` name by name. */
export function applyLayers(layers: Layer[]): ObjectOrigins {
  const origins: ObjectOrigins = { layers, settings: new Map(), options: new Map(), fields: [] };
  for (const layer of layers) {
    for (const entry of entriesOf(layer.value)) {
      const { key, value } = entry;
      // A bare `fields:`, as is left when its lines are commented out, must not drop an inherited exclusion.
      const unsetsAll = value.kind === 'null' && !value.blank;
      const named = entriesOf(value).map((inner) => originOf(inner, layer));
      if (key.text === 'fields') {
        origins.fields = unsetsAll ? [] : origins.fields.concat(named);
      } else if (key.text === 'options') {
        if (unsetsAll) origins.options.clear();
        for (const option of named) layOver(origins.options, option);
      } else {
        layOver(origins.settings, originOf(entry, layer));
      }
    }
  }
  return origins;
}

/** Spelt out, as a spread that adds a property takes many times as long. */
export function originOf({ key, value, alias, mergedAt }: Entry, layer: Layer): Origin {
  return { key, value, alias, mergedAt, layer };
}

export function layOver(settings: Map<string, Origin>, origin: Origin): void {
  if (origin.value.kind === 'null') settings.delete(origin.key.text);
  else settings.set(origin.key.text, origin);
}
