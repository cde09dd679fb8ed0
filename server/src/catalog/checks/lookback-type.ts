import type { CatalogObject } from '../model/model';
import { settingOf } from '../sources/resolve-object';
import { placeFor, type Findings } from './findings';
import { bindingNames } from './unknown-field';

export function lookbackType(object: CatalogObject, findings: Findings): void {
  const { watermark, lookback, origins } = object;
  if (!watermark || lookback || !settingOf(origins, 'lookback')) return;
  if (bindingNames(object, 'watermark').length === 0) return;
  const wanted = watermark.kind === 'integer' ? 'a count, such as `1000`' : 'a duration with a unit, such as `5m`';
  const phrase = (objects: string): string =>
    `The watermark \`${watermark.field}\` of ${objects} is of type ${watermark.kind}, so \`lookback\` must be ${wanted}.`;
  findings.forObject(object, 'lookback-type', placeFor(object, 'lookback'), phrase);
}
