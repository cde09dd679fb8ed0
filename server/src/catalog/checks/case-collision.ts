import { groupBy } from '../../common/group-by';
import { relatedPlace } from '../diagnostics/diagnostic';
import { ticked } from '../diagnostics/wording';
import type { Catalog } from '../model/model';
import type { Findings } from './findings';

/** A source's name is also that of its metadata file, and the catalog may be checked out on any system. */
export function caseCollision({ origins }: Catalog, findings: Findings): void {
  const keys = [...origins.sources.values()].map(({ key }) => key);
  for (const [first, ...others] of groupBy(keys, ({ text }) => text.normalize().toLowerCase()).values()) {
    if (!first) continue;
    for (const key of others) {
      const message = `On Windows and macOS, ${ticked(key.text)} and ${ticked(first.text)} would share one metadata file. Rename one of them.`;
      const related = [relatedPlace(first, 'The other source.')];
      findings.atPath(['sources', key.text], 'case-collision', key, message, { related });
    }
  }
}
