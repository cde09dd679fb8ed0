import type { CatalogObject } from '../model/model';
import { watermarkKind } from '../model/strategies';
import { fieldNamed } from '../sources/resolve-object';
import type { Findings } from './findings';
import { bindingNames } from './unknown-field';

export function watermarkType(object: CatalogObject, findings: Findings): void {
  for (const node of bindingNames(object, 'watermark')) {
    const field = fieldNamed(node.text, object.metadata, object.fields)?.metadata;
    if (!field || watermarkKind(field)) continue;
    const phrase = (objects: string): string =>
      `\`${field.name}\` is of type ${field.type} in ${objects}. Choose a timestamp, date or integer field as the watermark.`;
    findings.forObject(object, 'watermark-type', node, phrase);
  }
}
