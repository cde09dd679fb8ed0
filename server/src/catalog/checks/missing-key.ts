import type { CatalogObject } from '../model/model';
import { defaultKey, settingThatNeedsKey } from '../model/strategies';
import { mayBeManaged } from '../sources/levels';
import { placeFor, type Findings } from './findings';

export function missingKey(object: CatalogObject, findings: Findings): void {
  const cause = settingThatNeedsKey(object);
  if (!mayBeManaged(object) || !cause || object.origins.settings.has('candidateKey')) return;
  if (defaultKey(object.metadata).length > 0) return;

  const phrase = (objects: string): string =>
    `\`${cause}: ${object[cause]}\` needs a key, and there is no primary key or unique index on non-null fields in ${objects}. Set \`candidateKey\`.`;
  findings.forObject(object, 'missing-key', placeFor(object, cause), phrase);
}
