import type { CatalogObject } from '../model/model';
import { deletesOf } from '../model/strategies';
import { BUILT_IN_PARAMETERS } from '../schema/schema';
import { placeInScalar } from '../yaml/scalar-place';
import type { Findings } from './findings';

export function movingFilter(object: CatalogObject, findings: Findings): void {
  if (object.loadStrategy !== 'incremental' || deletesOf(object, false) !== 'ignore') return;
  const texts = { where: object.where, sql: object.query, sqlFile: object.query };
  for (const [key, text] of Object.entries(texts)) {
    const node = object.origins.settings.get(key)?.value;
    if (node?.kind !== 'scalar') continue;
    for (const reference of text?.parameters ?? []) {
      if (!BUILT_IN_PARAMETERS.includes(reference.name.toLowerCase())) continue;
      const phrase = (objects: string): string =>
        `\`$${reference.name}\` moves with each run, but the incremental load of ${objects} neither goes back for rows that come to match nor deletes those that stop. Use \`loadStrategy: full\` if it should.`;
      findings.forObject(object, 'moving-filter', key === 'sqlFile' ? node : placeInScalar(node, reference), phrase);
    }
  }
}
