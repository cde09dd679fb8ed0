import { relatedPlace, type Place } from '../diagnostics/diagnostic';
import type { CatalogField, CatalogObject } from '../model/model';
import { defaultKey, settingThatNeedsKey, usesSetting } from '../model/strategies';
import { mayBeManaged } from '../sources/levels';
import { fieldNamed } from '../sources/resolve-object';
import { placeFor, type Findings } from './findings';
import { bindingNames } from './unknown-field';

/** A filter may use a disabled field: the source applies it, so the values never leave. */
export function disabledField(object: CatalogObject, findings: Findings): void {
  if (!mayBeManaged(object)) return;
  for (const key of ['candidateKey', 'watermark'] as const) {
    for (const node of bindingNames(object, key)) {
      const field = fieldNamed(node.text, object.metadata, object.fields);
      if (!field || field.enabled) continue;
      const phrase = (objects: string): string =>
        `\`${field.metadata.name}\` is disabled in ${objects}, but \`${key}\` needs it. Enable it, or choose another field.`;
      const related = [relatedPlace(disabledAt(object, field), 'Disabled here.')];
      findings.forObject(object, 'disabled-field', node, phrase, { related, facts: { name: field.metadata.name } });
    }
  }
  if (!object.origins.settings.has('candidateKey') && usesSetting(object, 'candidateKey')) {
    disabledDefaultKey(object, findings);
  }
}

/** A full load can do without its key, but then it rewrites every row, which must not happen unannounced. */
function disabledDefaultKey(object: CatalogObject, findings: Findings): void {
  const key = defaultKey(object.metadata);
  const field = object.fields.find(({ metadata, enabled }) => !enabled && key.includes(metadata.name));
  if (!field || !object.fields.some(({ enabled }) => enabled)) return;
  const needed = settingThatNeedsKey(object) !== undefined;
  const effect = needed ? "can't match rows" : 'replaces all rows';
  const phrase = (objects: string): string =>
    `\`${field.metadata.name}\` is in the key of ${objects}, and with it disabled a load ${effect}. Enable it, or set \`candidateKey\`.`;
  const severity = needed ? 'error' : 'warning';
  findings.forObject(object, 'disabled-field', disabledAt(object, field), phrase, {
    severity,
    facts: { name: field.metadata.name },
  });
}

function disabledAt(object: CatalogObject, field: CatalogField): Place {
  return field.origins?.get('enabled')?.key ?? placeFor(object);
}
