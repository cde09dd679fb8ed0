import type { CatalogObject } from '../model/model';
import { deletesOf } from '../model/strategies';
import { BUILT_IN_PARAMETERS } from '../schema/schema';
import { placeInScalar } from '../yaml/scalar-place';
import type { Findings } from './findings';

export function movingFilter(object: CatalogObject, findings: Findings): void {
  const node = object.origins.settings.get('where')?.value;
  if (object.loadStrategy !== 'incremental' || deletesOf(object, false) !== 'ignore' || node?.kind !== 'scalar') return;
  for (const reference of object.where?.parameters ?? []) {
    if (!BUILT_IN_PARAMETERS.includes(reference.name.toLowerCase())) continue;
    const phrase = (objects: string): string =>
      `\`$${reference.name}\` moves with each run, but the incremental load of ${objects} neither goes back for rows that come to match nor deletes those that stop. Use \`loadStrategy: full\` if it should.`;
    findings.forObject(object, 'moving-filter', placeInScalar(node, reference), phrase);
  }
}
