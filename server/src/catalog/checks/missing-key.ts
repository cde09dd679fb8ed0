import type { CatalogObject } from '../model/model';
import { defaultKey, needsKey } from '../model/strategies';
import { mayBeManaged } from '../sources/levels';
import { placeFor, type Findings } from './findings';

export function missingKey(object: CatalogObject, findings: Findings): void {
  if (!mayBeManaged(object) || !needsKey(object) || object.origins.settings.has('candidateKey')) return;
  if (defaultKey(object.metadata).length > 0) return;
  const cause = object.mergeStrategy === 'full' ? 'loadStrategy' : 'mergeStrategy';
  const phrase = (objects: string): string =>
    `\`${cause}: ${object[cause]}\` needs a key, and there is no primary key or unique index on non-null fields in ${objects}. Set \`candidateKey\`.`;
  findings.forObject(object, 'missing-key', placeFor(object, cause), phrase);
}
