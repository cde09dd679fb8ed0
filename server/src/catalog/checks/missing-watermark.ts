import { placeFor, type Findings } from '../findings';
import type { CatalogObject } from '../model';
import { needsWatermark } from '../strategies';

export function missingWatermark(object: CatalogObject, findings: Findings): void {
  if (!needsWatermark(object.mergeStrategy) || object.origins.settings.has('watermark')) return;
  const phrase = (objects: string): string =>
    `\`mergeStrategy: ${object.mergeStrategy}\` needs a watermark for ${objects}. Set \`watermark\` to a timestamp, date or integer field that rises when a row changes.`;
  findings.forObject(object, 'missing-watermark', placeFor(object, 'mergeStrategy'), phrase);
}
